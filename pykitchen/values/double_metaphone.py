"""The primary code of Lawrence Philips' Double Metaphone, which is the only one that Kettle uses."""

import regex

from pykitchen.values.text import JAVA_TRIMMED

_VOWEL = "[AEIOUY]"
_GERMANIC = r"(?<=^(?=V[AO]N |SCH).*)"
_NOT_SLAVIC = r"(?<=^(?!.*(?:[WK]|CZ)).*)"
_RULES = [  # the letters that are used up, and their sound; the first that fits decides
    (r"^(?:[GKP](?=N)|W(?=R)|P(?=S))", ""),
    (rf"^{_VOWEL}|^W(?={_VOWEL}|H)", "A"),
    (r"BB?", "P"),
    (r"CH(?=IA|[TS])|(?<=[^AEIOUY]A)CH(?![IE])|(?<=[BM]A)CH(?=ER)|(?<=.)CH(?=AE)", "K"),
    (rf"^CH(?=ARAC|ARIS|OR(?!E)|YM|EM)|CH{_GERMANIC}|(?<=OR)CH(?=ES|ID)|(?<=AR)CH(?=IT)", "K"),
    (r"(?<=^|[AOUE])CH(?=[LRNMBHFVW ]|\Z)|(?<=^MC.*)CH|(?<=^M)CH", "K"),
    (r"CH|CCI(?=A)", "X"),
    (r"^CA(?=ESAR)|(?<!WI)CZ|C[IEY]|Ç", "S"),
    (r"(?<=^A)CC(?:[IE]|H(?!U))|(?<=U)CCE(?=[ES])", "KS"),
    (r"(?<!^M)CC(?:[IE]|H(?!U))", "X"),
    (r"C(?:[KGQ]| [CQG]|C(?![EI]))?", "K"),
    (r"DG[IEY]", "J"),
    (r"DG", "TK"),
    (r"D[TD]?", "T"),
    (r"FF?|PH|VV?", "F"),
    (r"^GH(?=I)", "J"),
    (rf"(?<!{_VOWEL})GH", "K"),
    (r"(?<=[BHD]..?|[BH]...|I)GH", ""),
    (r"(?<=[CGLRT].U)GH", "F"),
    (r"GH", "K"),
    (rf"(?<!^{_VOWEL})GN(?!EY){_NOT_SLAVIC}", "N"),
    (r"GN", "KN"),
    (rf"GL(?=I){_NOT_SLAVIC}", "KL"),
    (r"^G(?:Y|E(?=[SPBLYIR])|I(?=[BLNE]))", "K"),
    (r"(?<!^(?=[DRM]ANGER).*|[EI])(?:GE(?=R)|(?<![RO])GY)", "K"),
    (rf"(?:G[EIY]|(?<=[AO])GG(?=I)){_GERMANIC}|GE(?=T)", "K"),
    (r"G[EIY]|(?<=[AO])GG(?=I)", "J"),
    (r"GG?|KK?|QQ?", "K"),
    (rf"(?<=^|{_VOWEL})H{_VOWEL}|^J(?=OSE(?: |\Z))|(?<=^SAN .*)J", "H"),
    (r"(?<=.)J(?=[LTKSNMBZ])|(?<=[SKL])J(?!OSE|\Z)J?", ""),
    (r"JJ?|ZH", "J"),
    (r"LL?", "L"),
    (r"(?<=U)MB(?=ER|\Z)|MM?", "M"),
    (r"NN?|Ñ", "N"),
    (r"P[PB]?", "P"),
    (rf"(?<=(?<!M[EA])IE)R\Z{_NOT_SLAVIC}", ""),
    (r"RR?|WR", "R"),
    (r"(?<=[IY])S(?=L)|(?<=[AO]I)S\Z", ""),
    (r"SH(?=EIM|OEK|OL[MZ])|SI[OA]|SC[IEY]", "S"),
    (r"^S(?=UGAR)|SH|SCH(?!OO|UY|E[DM])", "X"),
    (r"SC.?", "SK"),
    (r"S[SZ]?|^X|ZZ?", "S"),
    (r"TIO(?=N)|TIA|TCH", "X"),
    (rf"TH(?=[OA]M)|(?:TH|TT(?=H)){_GERMANIC}", "T"),
    (r"TH|TT(?=H)", "0"),
    (r"T[TD]?", "T"),
    (r"(?<!^SCH.*)WI[CT]Z", "TS"),
    (r"(?<=[AO]U)X\Z", ""),
    (r"X[CX]?", "KS"),
]
_FIRST_THAT_FITS = regex.compile("|".join(f"({letters})" for letters, _ in _RULES), regex.DOTALL)
_LENGTH = 4


def code(text: str) -> str:
    sounds = ""
    for found in _FIRST_THAT_FITS.finditer(text.strip(JAVA_TRIMMED).upper()):
        _, sound = _RULES[(found.lastindex or 0) - 1]
        sounds += sound
        if len(sounds) >= _LENGTH:
            break
    return sounds[:_LENGTH]
