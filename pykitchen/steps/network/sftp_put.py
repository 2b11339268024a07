"""SFTP put: sends a file, or a field's content, for each row."""

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pykitchen.api import UNKNOWN, Batch, Effects, KettleError, Type, differences, locate, tag
from pykitchen.net.remote import plain_name
from pykitchen.storage.uploads import deliver
from pykitchen.toolkit.network.row_by_row import RowByRow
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


class SftpPut(RowByRow[Settings]):
    error_code = "SFTPPUT001"
    _remote: "SftpFolder | None" = None

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            sends_to=[s.host], reads_files=[UNKNOWN], writes_files=[UNKNOWN], difference=differences.HOST_KEYS
        )

    def named_fields(self) -> list[str]:
        s = self.settings
        own = [s.name_field] if s.is_content else [s.source_field, *[s.folder_field] * (s.afterwards == After.MOVE)]
        return [s.remote_folder_field, *own]

    def before_rows(self) -> None:
        from pykitchen.net import sftp

        self._remote = self.resources.enter_context(sftp.connected(self.settings.login(), self.stop))

    def handle(self, row: Batch, texts: Mapping[str, str]) -> Batch:
        s, remote = self.settings, self._remote
        assert remote
        remote.go_home()
        remote.enter(texts[s.remote_folder_field], s.make_remote_folder)
        if s.is_content:
            deliver(remote, io.BytesIO(self._content(row)), plain_name(texts[s.name_field]))
            return row
        file = locate(texts[s.source_field])
        folder = locate(texts[s.folder_field]) if s.afterwards == After.MOVE else None
        if folder and s.make_folder:
            folder.make_folder()
        if folder and not folder.is_folder():
            raise KettleError(f"The folder {folder} does not exist")
        with file.read() as content:
            deliver(remote, content, file.name)
        if folder:
            file.move_to(folder.child(file.name))
        elif s.afterwards == After.DELETE:
            file.delete()
        elif s.add_to_result:
            self.add_result_file(file)
        return row

    def _content(self, row: Batch) -> bytes:
        column = row[self.settings.source_field]
        content = column.values.item() if column.field.type == Type.BINARY else column.texts().item()
        if not content:
            raise KettleError(f"The field [{column.field.name}] is empty, so there is nothing to send")
        return content if isinstance(content, bytes) else str(content).encode(charset())
