"""Slave servers, as Spoon saves them in jobs, in `shared.xml` and in repositories."""

from pykitchen.api import KettleError
from pykitchen.core import redaction
from pykitchen.core.variables import Variables
from pykitchen.model.definitions import Definition
from pykitchen.model.library import Library
from pykitchen.model.passwords import decrypt
from pykitchen.net.carte import Server, address_of
from pykitchen.net.http import Login, Proxy


def server_named(name: str, job: Definition, library: Library, variables: Variables) -> Server:
    """A shared one replaces the job's own of the same name."""
    known = [*library.shared_servers(job), *job.root.all("slaveservers/slaveserver")]
    node = next((node for node in known if node.get("name").lower() == name.lower()), None)
    if node is None:
        raise KettleError(f"The slave server [{name}] is defined neither in {job.file} nor in shared.xml")

    def text(tag: str) -> str:
        return variables.expand(node.get(tag)).strip()

    address = address_of(text("hostname"), text("port"), node.flag("sslMode") or bool(node.all("sslConfig")))
    if folder := text("webAppName").strip("/"):
        address += f"/{folder}"
    password = decrypt(variables.expand(decrypt(node.get("password"))))
    redaction.remember(password)
    proxy = None
    if text("proxy_hostname") and text("proxy_port"):
        if not text("proxy_port").isdecimal():
            raise KettleError(f"The proxy port of the slave server [{name}] is [{text('proxy_port')}], not a number")
        proxy = Proxy(text("proxy_hostname"), int(text("proxy_port")), bypass=text("non_proxy_hosts"))
    return Server(address, Login(text("username"), password), proxy)
