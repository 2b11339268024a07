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
    def effects(settings: Settings) -> Effects:
        urls = named(settings.url, unknown=settings.each_row)
        uploads = named(settings.upload) + named(unknown=settings.each_row and bool(settings.upload_field))
        targets = named(settings.target) + named(unknown=settings.each_row and bool(settings.target_field))
        return Effects(
            asks=urls,
            sends_to=urls if uploads else [],
            reads_files=uploads,
            writes_files=targets,
            appends_to=targets if settings.append else [],
            difference=differences.CERTIFICATES,
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        if settings.each_row and not len(previous.rows):
            return previous.but(ok=False)
        fields = [settings.url_field, settings.upload_field, settings.target_field]
        rows = previous.rows.select(fields) if settings.each_row else None
        requests = self.lines(rows, [[settings.url, settings.upload, settings.target]], "URL", "upload", "target")
        for url, upload, name in self.each(requests):
            with self.attempt():
                source = locate(upload) if upload else None
                target = locate(self._dated(name) if settings.dated else name)
                self._request(url, source, target)
                if settings.add_to_result:
                    self.added.append(target)
        return self.outcome(previous)

    def _dated(self, name: str) -> str:
        name += format_instant("_yyyyMMdd_HHmmss")
        return f"{name}.{self.settings.extension}" if self.settings.extension else name

    def _request(self, url: str, upload: File | None, target: File) -> None:
        settings = self.settings
        headers = [(header.name, header.value) for header in settings.headers if header.value]
        with ExitStack() as resources:
            body = resources.enter_context(upload.read()) if upload else None
            if upload and (status := upload.status()):
                given = {name.lower() for name, _ in headers}
                usual = {"Content-Length": str(status.size), "Content-Type": "application/x-www-form-urlencoded"}
                headers += [(name, value) for name, value in usual.items() if name.lower() not in given]
            login = http.Login(settings.user, settings.password) if settings.user else None
            client = resources.enter_context(http.Client(self.stop, login, self._proxy(url)))
            reply = resources.enter_context(client.open("POST" if upload else "GET", url, headers, body))
            if reply.status // 100 != 2:
                raise KettleError(f"{reply.server} answered {reply.status} {reply.reason}")
            self._save(reply, target)

    def _save(self, reply: http.Reply, target: File) -> None:
        target.parent.make_folder()
        if not self.settings.append:
            with target.replace() as stream:
                stream.writelines(reply.chunks(decompress=True))
            return
        with tempfile.TemporaryFile() as whole:
            whole.writelines(reply.chunks(decompress=True))
            whole.seek(0)
            with target.write(append=True) as stream:
                shutil.copyfileobj(whole, stream)

    def _proxy(self, url: str) -> http.Proxy | None:
        settings = self.settings
        if settings.direct_hosts and java_regex.compiled(settings.direct_hosts).fullmatch(urlsplit(url).hostname or ""):
            return None
        return http.Proxy(settings.proxy_host, settings.proxy_port) if settings.proxy_host else None
