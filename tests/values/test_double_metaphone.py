"""The codes are those of Apache Commons Codec, which Kettle calls."""

import pytest

from pykitchen.values.likeness import double_metaphone

CODES = """
Knight=NT psalm=SLM Wright=RT Otto=AT Whale=AL Abbey=AP chianti=KNT Bacher=PKR Michael=MKL chorus=KRS chore=XR
orchestra=ARKS architect=ARKT Van_Chen=FNKN Wachtler=AKTL McHugh=MK Church=XRX focaccia=FKX Caesar=SSR Czerny=SRN
Filipowicz=FLPT façade=FST accident=AKST succeed=SKST bacci=PX McClellan=MKLL Mac_Gregor=MKRK edge=AJ Edgar=ATKR
width=AT phone=FN ghislane=JLN ghost=KST Hugh=H laugh=LF night=NT Agnes=AKNS sign=SN Cagney=KKN Wagner=AKNR
tagliaro=TKLR gem=JM danger=TNJR berger=PRKR biology=PLJ get=KT Biaggi=PJ egg=AK ahead=AHT Jose=HS San_Jacinto=SNHS
Bajador=PJTR Ljubljana=LPLN cabrillo=KPRL thumb=0M dumber=TMR Niño=NN Campbell=KMPL Rogier=RJ Hochmeier=HKMR
island=ALNT Artois=ART Holsheim=HLSM Asia=AS science=SNS sugar=XKR school=SKL Schenker=XNKR scan=SKN Xavier=SF Zhao=J
pizza=PS nation=NXN Thomas=TMS Matthew=M0 Horowitz=HRTS Breaux=PR Exxon=AKSN _smith_=SM0 123= José=JS
"""


@pytest.mark.parametrize("pair", CODES.split())
def test_codes(pair):
    word, code = pair.replace("_", " ").split("=")
    assert double_metaphone(word) == code
