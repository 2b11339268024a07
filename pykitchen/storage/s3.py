"""Amazon S3 and its likes. The host is the bucket, and a folder is what keys start with."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, Self

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.httpsession import get_cert_path

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError
from pykitchen.net import calls
from pykitchen.storage import context
from pykitchen.storage.address import Address
from pykitchen.storage.drafts import Scratch
from pykitchen.storage.file import Status
from pykitchen.storage.remote import RemoteFile

_ERROR_CODES = {403: errno.EACCES, 404: errno.ENOENT}


@system.remembered
def _client(endpoint: str, key: str, secret: str, timeout: float) -> Any:
    """Without a key, boto3 looks where AWS's own tools do."""
    config = Config(connect_timeout=min(timeout, 10), read_timeout=timeout, retries={"total_max_attempts": 3})
    if endpoint:  # the stores of other makers refuse the checksums that follow an upload
        when = "when_required"
        config = config.merge(Config(request_checksum_calculation=when, response_checksum_validation=when))
    session = boto3.Session(key or None, secret or None)
    return session.client("s3", endpoint_url=endpoint or None, config=config, verify=_trusted())


@system.remembered
def _trusted() -> str | None:
    """boto3 takes certificates only as one file, which replaces its own."""
    java = calls.java_trust()
    own = calls.own_trust()
    if not java and not own:
        return None
    bundle = Scratch.temporary()
    environment.at_end(bundle.remove)
    usual = java or Path(get_cert_path(True)).read_text("utf-8")
    bundle.path.write_text(f"{usual}\n{own}", "utf-8")
    return str(bundle.path)


class S3File(RemoteFile):
    @classmethod
    def at(cls, address: Address, path: str) -> Self:
        """Spoon writes `s3n://s3n/bucket/key` as well as `s3://bucket/key`."""
        if address.host in ("s3", "s3n", "s3a", ""):
            bucket, _, key = path.lstrip("/").partition("/")
            address = replace(address, host=bucket)
            path = "/" + key
        if not address.host:
            raise KettleError(f"An S3 address names no bucket. Write {address.scheme}://bucket/key")
        return cls(address, path)

    @property
    def _object(self) -> dict[str, str]:
        return {"Bucket": self.address.host, "Key": self.path[1:]}

    @property
    def _folder(self) -> dict[str, str]:
        return {"Bucket": self.address.host, "Prefix": f"{self.path}/".lstrip("/")}

    def _client(self) -> Any:
        key = self.address.user or context.setting("aws.accessKeyId")
        secret = self.address.password or context.setting("aws.secretKey")
        try:
            return _client(context.setting("PYKITCHEN_S3_ENDPOINT"), key, secret, calls.timeout())
        except (BotoCoreError, ValueError) as error:
            raise KettleError(f"The settings for {self.address} cannot be used: {error}") from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ClientError as error:
            code = _ERROR_CODES.get(error.response["ResponseMetadata"]["HTTPStatusCode"], errno.EIO)
            raise self.error(code, error.response["Error"].get("Message", "")) from None
        except (BotoCoreError, boto3.exceptions.Boto3Error) as error:
            raise self.error(errno.EIO, " ".join(str(error).split())) from None

    def status(self) -> Status | None:
        try:
            if self.path != "/":
                found = self._call(lambda client: client.head_object(**self._object))
                return Status(False, found["ContentLength"], int(found["LastModified"].timestamp() * 1000))
        except FileNotFoundError:
            pass
        try:
            listing = self._call(lambda client: client.list_objects_v2(**self._folder, MaxKeys=1))
        except FileNotFoundError:
            return None
        return Status(True, 0, 0) if listing.get("Contents") or self.path == "/" else None

    def children(self) -> list[Self]:
        def keys(client: Any) -> list[str]:
            pages = client.get_paginator("list_objects_v2").paginate(**self._folder, Delimiter="/")
            return list(filter(None, pages.search("[Contents[].Key, CommonPrefixes[].Prefix][]")))

        names = {key.removeprefix(self._folder["Prefix"]).rstrip("/") for key in self._call(keys)}
        return [replace(self, path=f"/{self._folder['Prefix']}{name}") for name in sorted(names - {"", ".", ".."})]

    def make_folder(self) -> None:
        if not self.is_folder():
            self._check_bucket()
            self._call(lambda client: client.put_object(Bucket=self.address.host, Key=self._folder["Prefix"]))

    def delete(self) -> None:
        """A folder is gone with its last key, so nothing need be there."""
        is_folder = self.is_folder()
        if is_folder and (self.path == "/" or self.children()):
            raise self.error(errno.ENOTEMPTY)
        key = self._folder["Prefix"] if is_folder else self._object["Key"]
        self._call(lambda client: client.delete_object(Bucket=self.address.host, Key=key))

    def rename(self, target: Self) -> None:
        if self._object == target._object:
            return
        if self.is_folder():
            self._move_by_copying(target)
        else:
            self._call(lambda client: client.copy(self._object, **target._object))
            self.delete()

    def _check_writable(self) -> None:
        """Keys need no folder, and a user may be allowed to write and nothing else."""

    def _check_bucket(self) -> None:
        if not replace(self, path="/").exists():
            raise self.error(errno.ENOENT, "The bucket does not exist")

    def _range(self, start: int, length: int) -> bytes:
        span = f"bytes={start}-{start + length - 1}"
        return self._call(lambda client: bytes(client.get_object(**self._object, Range=span)["Body"].read()))

    def _publish(self, content: BinaryIO) -> None:
        """An object appears only when whole."""
        self._call(lambda client: client.upload_fileobj(content, **self._object))

    def _upload(self, content: BinaryIO, append: bool) -> None:
        with tempfile.TemporaryFile() as joined:
            if append and self.exists():
                with self.read() as older:
                    shutil.copyfileobj(older, joined)
            shutil.copyfileobj(content, joined)
            joined.seek(0)
            self._publish(joined)
