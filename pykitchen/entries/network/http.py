"""HTTP: downloads to a file, and may upload one. The target changes only once the whole reply has arrived."""

import shutil
import tempfile
from contextlib import ExitStack
from urllib.parse import urlsplit

from pykitchen.api import Effects, File, KettleError, Password, Result, Tags, differences, locate, named, tag
from pykitchen.net import http
from pykitchen.toolkit.files.tally import Tallying
from pykitchen.values import java_regex
from pykitchen.values.date_mask import format_instant


class Header(Tags):
    name: str = tag("header_name", "The header.", variables=True)
    value: str = tag("header_value", "Its value.", variables=True, secret=True)


class Settings(Tags):
    url: str = tag("url", "The address.")
    upload: str = tag("uploadfilename", "A file to POST.")
    target: str = tag("targetfilename", "The file for the reply.")
    each_row: bool = tag("run_every_row", "The result rows give those three.")
    url_field: str = tag("url_fieldname", "The field with the address.", default="URL")
    upload_field: str = tag("upload_fieldname", "The field with the file to POST.", default="UPLOAD")
    target_field: str = tag("dest_fieldname", "The field with the file for the reply.", default="DESTINATION")
    append: bool = tag("file_appended", "Add to an existing file.")
    dated: bool = tag("date_time_added", "Add `_yyyyMMdd_HHmmss` to its name.")
    extension: str = tag("targetfilename_extension|targetfilename_extention", "Then add this.", variables=True)
    add_to_result: bool = tag("addfilenameresult", "Add it to the result files.", default=True)
    headers: tuple[Header, ...] = tag("headers/header", "The headers to send.")
    user: str = tag("username", "The user.", variables=True)
    password: Password = tag("password", "The password.")
    proxy_host: str = tag("proxy_host", "A proxy.", variables=True)
    proxy_port: int = tag("proxy_port", "Its port.", default=80, variables=True)
    direct_hosts: str = tag("non_proxy_hosts", "A regular expression for hosts to reach directly.", variables=True)


class Http(Tallying[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        urls = named(s.url, unknown=s.each_row)
        uploads = named(s.upload) + named(unknown=s.each_row and bool(s.upload_field))
        targets = named(s.target) + named(unknown=s.each_row and bool(s.target_field))
        return Effects(
            asks=urls,
            sends_to=urls if uploads else [],
            reads_files=uploads,
            writes_files=targets,
            difference=differences.CERTIFICATES,
        )

    def run(self, previous: Result) -> Result:
        s, rows = self.settings, previous.rows
        requests = [[s.url, s.upload, s.target]]
        if s.each_row and not len(rows):
            return previous.but(ok=False)
        named = rows.select([s.url_field, s.upload_field, s.target_field]) if s.each_row else None
        for url, upload, name in self.each(self.lines(named, requests, "URL", "upload", "target")):
            with self.attempt():
                if s.dated:
                    name += format_instant("_yyyyMMdd_HHmmss") + (s.extension and f".{s.extension}")
                self._request(url, locate(upload) if upload else None, target := locate(name))
                self.added.extend([target] * s.add_to_result)
        return self.outcome(previous)

    def _request(self, url: str, upload: File | None, target: File) -> None:
        s = self.settings
        headers = [(header.name, header.value) for header in s.headers if header.value]
        with ExitStack() as resources:
            body = resources.enter_context(upload.read()) if upload else None
            if upload and (status := upload.status()):
                given = {name.lower() for name, _ in headers}
                usual = {"Content-Length": str(status.size), "Content-Type": "application/x-www-form-urlencoded"}
                headers += [header for header in usual.items() if header[0].lower() not in given]
            login = http.Login(s.user, s.password) if s.user else None
            client = resources.enter_context(http.Client(self.stop, login, self._proxy(url)))
            reply = resources.enter_context(client.open("POST" if upload else "GET", url, headers, body))
            if reply.status // 100 != 2:
                raise KettleError(f"{reply.server} answered {reply.status} {reply.reason}")
            self._save(reply, target)

    def _save(self, reply: http.Reply, target: File) -> None:
        target.parent.make_folder()
        with tempfile.TemporaryFile() if self.settings.append else target.replace() as whole:
            whole.writelines(reply.chunks(decompress=True))
            if self.settings.append:
                whole.seek(0)
                with target.write(append=True) as stream:
                    shutil.copyfileobj(whole, stream)

    def _proxy(self, url: str) -> http.Proxy | None:
        s = self.settings
        direct = s.direct_hosts and java_regex.compiled(s.direct_hosts).fullmatch(urlsplit(url).hostname or "")
        return http.Proxy(s.proxy_host, s.proxy_port) if s.proxy_host and not direct else None
