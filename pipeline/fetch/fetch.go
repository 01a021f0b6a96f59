// Package fetch downloads the published files that params.yaml names.
package fetch

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"trolley/pipeline/workspace"
)

const (
	maxSize = 1 << 30
	timeout = 10 * time.Minute
)

// A File is one download, pinned by its hash.
type File struct {
	Name   string `yaml:"name" required:"yes"`
	URL    string `yaml:"url" required:"yes"`
	SHA256 string `yaml:"sha256" required:"yes"`

	unpinned bool // a Page
}

// List is embedded in the parameters of a study that has downloads.
type List struct {
	Downloads []File `yaml:"downloads"`
}

// Files returns the downloads.
func (l List) Files() []File { return l.Downloads }

// Get makes sure that a study's folder of downloads holds f, and reports whether
// it had to be downloaded. Anything with another hash is never kept. A page has
// no hash, and is never downloaded twice.
func Get(ctx context.Context, dir workspace.Dir, study string, f File) (downloaded bool, err error) {
	if !fs.ValidPath(f.Name) || f.Name == "." || strings.ContainsAny(f.Name, `\:`) {
		return false, fmt.Errorf("the download name %q must be a plain relative path; correct it in %s", f.Name, workspace.ParamsFile)
	}
	target, want := workspace.Fetched(study, f.Name), strings.ToLower(f.SHA256)
	if have, err := dir.Hash(target); err != nil || have != "" && (have == want || f.unpinned) {
		return false, err
	}
	data, err := download(ctx, f.URL)
	if err != nil {
		return false, fmt.Errorf("cannot download %s: %w; try again, or save the file as %s yourself", f.Name, err, target)
	}
	if got := workspace.Sum(data); got != want && !f.unpinned {
		return false, fmt.Errorf("%s has SHA-256 %s, but %s expects %s; the file was not kept, so check its address and hash",
			f.URL, got, workspace.ParamsFile, want)
	}
	return true, dir.Write(target, data)
}

func download(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxSize+1))
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s is larger than 1 GiB", url)
	}
	return data, err
}
