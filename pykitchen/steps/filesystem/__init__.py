"""Steps that list, test, move and pack files, and run programs."""

TYPES = {
    "ChangeFileEncoding": "change_encoding.ChangeFileEncoding",
    "ExecProcess": "exec_process.ExecProcess",
    "FileExists": "file_exists.FileExists",
    "FileLocked": "file_locked.FileLocked",
    "GetFileNames": "file_names.GetFileNames",
    "GetFilesRowsCount": "rows_count.GetFilesRowsCount",
    "GetSubFolders": "sub_folders.GetSubFolders",
    "ProcessFiles": "process_files.ProcessFiles",
    "ZipFile": "zip_file.ZipFile",
}
