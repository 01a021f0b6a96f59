package web

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
)

// reportFile serves the static report. It follows no link out of the report's folder.
func (s *server) reportFile(w http.ResponseWriter, r *http.Request) error {
	name := strings.TrimPrefix(r.URL.Path, "/report/")
	if strings.HasSuffix(r.URL.Path, "/") {
		name += "index.html"
	}
	root, err := os.OpenRoot(s.report)
	var info fs.FileInfo
	if err == nil {
		defer root.Close()
		info, err = fs.Stat(root.FS(), name)
	}
	switch {
	case err != nil && name == "index.html":
		return &problem{
			http.StatusNotFound, "No report yet",
			"the studies write the report when they run; run “make all” or “trolley run” in the workspace, and reload this page",
		}
	case err != nil || !info.Mode().IsRegular():
		return errNoPage
	case path.Ext(name) == ".svg": // a figure is styled by attributes
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox")
	}
	http.ServeFileFS(w, r, root.FS(), name)
	return nil
}
