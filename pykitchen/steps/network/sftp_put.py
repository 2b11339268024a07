"""SFTP put: sends a file, or a field's content, for each row."""

import io
from typing import TYPE_CHECKING

from pykitchen.api import UNKNOWN, Effects, KettleError, differences, locate, tag
from pykitchen.net.remote import plain_name
from pykitchen.storage.uploads import deliver
from pykitchen.toolkit.each_row import EachRow, Row
from pykitchen.toolkit.network.ssh_settings import After, Putting
from pykitchen.values.text import charset

if TYPE_CHECKING:
    from pykitchen.net.sftp import SftpFolder


class Settings(Putting):
    source_field: str = tag("sourceFileFieldName", "The field with the file.", variables=True, required=True)
    is_content: bool = tag("inputIsStream", "That field holds the content itself.")
    name_field: str = tag("remoteFilenameFieldName", "The field with that content's name.", variables=True)
    remote_folder_field: str = tag("remoteDirectoryFieldName", "The field with the server's folder.", variables=True)
    folder_field: str = tag("destinationfolderFieldName", "The field with the folder to move to.", variables=True)


class SftpPut(EachRow[Settings]):
    error_code = "SFTPPUT001"
    holds_rows = False
    _remote: "SftpFolder"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            sends_to=[settings.host], reads_files=[UNKNOWN], writes_files=[UNKNOWN], difference=differences.HOST_KEYS
        )

    def start(self) -> None:
        settings = self.settings
        if settings.is_content:
            self.reads = [settings.remote_folder_field, settings.name_field]
        elif settings.afterwards == After.MOVE:
            self.reads = [settings.remote_folder_field, settings.source_field, settings.folder_field]
        else:
            self.reads = [settings.remote_folder_field, settings.source_field]

    def before_rows(self) -> None:
        from pykitchen.net import sftp

        self._remote = self.resources.enter_context(sftp.connected(self.settings.login(), self.stop))

    def handle(self, row: Row) -> tuple[()]:
        settings = self.settings
        self._remote.go_home()
        self._remote.enter(row.text(settings.remote_folder_field), settings.make_remote_folder)
        if settings.is_content:
            self._send_content(row)
        else:
            self._send_file(row)
        return ()

    def _send_content(self, row: Row) -> None:
        settings = self.settings
        content = row.content(settings.source_field, charset())
        if not content:
            raise KettleError(f"The field [{settings.source_field}] is empty, so there is nothing to send")
        deliver(self._remote, io.BytesIO(content), plain_name(row.text(settings.name_field)))

    def _send_file(self, row: Row) -> None:
        settings = self.settings
        file = locate(row.text(settings.source_field))
        folder = locate(row.text(settings.folder_field)) if settings.afterwards == After.MOVE else None
        if folder and settings.make_folder:
            folder.make_folder()
        if folder and not folder.is_folder():
            raise KettleError(f"The folder {folder} does not exist")
        with file.read() as content:
            deliver(self._remote, content, file.name)
        if folder:
            file.move_to(folder.child(file.name))
        elif settings.afterwards == After.DELETE:
            file.delete()
        elif settings.add_to_result:
            self.add_result_file(file)
