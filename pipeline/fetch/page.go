package fetch

import (
	"path"
	"slices"
	"strings"
)

// A Page is a web page to save. Pages change from day to day, so none is pinned
// by a hash; the first copy is kept, and a run never depends on the live web.
type Page struct {
	Name string `yaml:"name" required:"yes"`
	URL  string `yaml:"url" required:"yes"`
}

// File returns the page's download. It is saved as HTML, unless its name says otherwise.
func (p Page) File() File {
	name := "pages/" + p.Name
	if !slices.Contains([]string{".html", ".htm", ".txt", ".md", ".csv", ".docx", ".pdf"}, strings.ToLower(path.Ext(name))) {
		name += ".html"
	}
	return File{Name: name, URL: p.URL, unpinned: true}
}
