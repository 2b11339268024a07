import threading
from datetime import datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lxml import etree

from tests.support.kettle import error, grid, rows, step

WSDL = """<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/"
 targetNamespace="urn:t">
<types><schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:t" elementFormDefault="qualified"/></types>
<binding name="B"><operation name="Op"><soap:operation soapAction="urn:act"/>
<input><soap:header part="token"/></input></operation></binding>
<service><port binding="t:B"><soap:address location="http://127.0.0.1:{port}/call"/></port></service></definitions>"""
REPLY = """<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>
<OpResponse xmlns="urn:t">{}</OpResponse></s:Body></s:Envelope>"""


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, WSDL.format(port=self.server.server_port))

    def do_POST(self):
        assert self.headers["SOAPAction"] == '"urn:act"'
        self.server.requests.append(etree.fromstring(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer(self.server.status, REPLY.format(self.server.reply))

    def answer(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        vars(server).update(requests=[], status=200, reply="<result>é</result>")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def listed(parameters):
    pairs = (each.split(":") for each in parameters.split())
    return {"field": [{"name": name, "wsName": name, "xsdType": kind} for name, kind in pairs]}


def lookup(service, sent="", results="result:string", **settings):
    place = {"wsURL": f"http://127.0.0.1:{service.server_port}/?wsdl", "wsOperation": "Op"}
    usual = {"wsOperationNamespace": "urn:t", "callStep": 1, "compatible": False}
    return step("WebServiceLookup", **(place | usual | settings), fieldsIn=listed(sent), fieldsOut=listed(results))


def once(*steps):
    return rows(*steps, batch_sizes=[7])


def test_parameters_are_typed_and_headers_go_to_the_header(service):
    given = grid("token, day:Date:yyyyMMdd, flag:Boolean, none", [("t", "20200102", "Y", None)])
    call = lookup(service, "token:string day:date flag:boolean none:string", passingInputData=True)
    assert once(given, call)[0][-2:] == (None, "é")
    header, body = service.requests[0]
    assert [(each.tag, each.text) for each in header] == [("{urn:t}token", "t")]
    assert [each.text for each in body.find("{urn:t}Op")] == ["2020-01-02", "true", None]


@pytest.mark.parametrize(
    ("value", "received"), [("a & b", "a & b"), ("a &amp; b", "a & b"), ("<![CDATA[<b>]]>", "<b>"), ("<b/>", "<b/>")]
)
def test_a_text_stays_text(service, value, received):
    once(grid("a", [value]), lookup(service, "a:string"))
    assert service.requests[0].findtext(".//{urn:t}a") == received


def test_the_last_rows_are_sent_although_they_fill_no_request(service):
    once(grid("a", "123"), lookup(service, "a:string", callStep=2, wsInFieldArgument="row"))
    assert [len(request.findall(".//{urn:t}row/{urn:t}a")) for request in service.requests] == [2, 1]


def test_results(service):
    service.reply = "<n>7</n><price>1.50</price><at>2020-01-02T03:04:05+01:00</at>"
    expected = (7, Decimal("1.50"), datetime(2020, 1, 2, 2, 4, 5))
    assert rows(lookup(service, results="n:int price:decimal at:dateTime")) == [expected]
    service.reply = "<all><row><n>1</n></row><row><n>2</n></row></all>"
    assert rows(lookup(service, results="n:int", repeating_element="row")) == [(1,), (2,)]
    assert rows(lookup(service, results="n:int", compatible=True, wsOutFieldArgument="n")) == [(1,), (2,)]
    assert rows(lookup(service, reply_as_string=True)) == [(REPLY.format(service.reply),)]
    assert len(etree.fromstring(once(lookup(service, results="all:Rows"))[0][0])) == 2


def test_faults_are_named(service):
    assert "no operation [Other], but: Op" in error(lookup(service, wsOperation="Other"))
    assert "gave [é] for [result], which is no int" in error(lookup(service, results="result:int"))
    vars(service).update(status=500, reply="<faultstring>No such city</faultstring>")
    assert "500 Internal Server Error: No such city" in error(lookup(service))
