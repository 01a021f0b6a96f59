package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"time"
)

// stamp is every entry's time, so that one commit always gives the same archives.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// pack returns an archive, of the kind usual on the system, that unpacks into one folder.
func (t target) pack(files []file) (name string, data []byte, err error) {
	folder, extension, write := "trolley-"+t.system+"-"+t.arch, ".tar.gz", writeTar
	if t.system == "windows" {
		extension, write = ".zip", writeZip
	}
	var out bytes.Buffer
	err = write(&out, folder, files)
	return folder + extension, out.Bytes(), err
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func writeTar(out io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := &tar.Header{Name: path.Join(folder, f.name), Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: stamp}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		header := &zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: stamp}
		header.SetMode(f.mode())
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
