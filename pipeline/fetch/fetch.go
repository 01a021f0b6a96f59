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

	"github.com/dustin/go-humanize"

	"trolley/pipeline/workspace"
)

const maxSize = humanize.GiByte

var client = &http.Client{Timeout: 10 * time.Minute}

// A File is one download, pinned by its hash.
type File struct {
	Name   string `yaml:"name" required:"yes"`
	URL    string `yaml:"url" required:"yes"`
	SHA256 string `yaml:"sha256" required:"yes"`

	unpinned bool // the file of a Page, which has no hash
}

// List is embedded in the parameters of a study that has downloads.
type List struct {
	Downloads []File `yaml:"downloads"`
}

// Files returns the downloads.
func (l List) Files() []File { return l.Downloads }

// Get makes sure that a study's folder of downloads holds f, and reports whether
// it had to be downloaded. A download with the wrong hash is not kept. A page has
// no hash, so any copy of it will do.
func Get(ctx context.Context, dir workspace.Dir, study string, f File) (downloaded bool, err error) {
	if !fs.ValidPath(f.Name) || f.Name == "." || strings.ContainsAny(f.Name, `\:`) {
		return false, fmt.Errorf("the download name %q must be a plain relative path; correct it in %s", f.Name, workspace.ParamsFile)
	}
	target := workspace.Fetched(study, f.Name)
	if have, err := dir.Hash(target); err != nil || f.accepts(have) {
		return false, err
	}
	data, err := download(ctx, f.URL)
	if err != nil {
		return false, fmt.Errorf("cannot download %s: %w; try again, or save the file as %s yourself", f.Name, err, target)
	}
	if got := workspace.Sum(data); !f.accepts(got) {
		return false, fmt.Errorf("%s has SHA-256 %s, but %s expects %s; the file was not kept, so check its address and hash",
			f.URL, got, workspace.ParamsFile, f.SHA256)
	}
	return true, dir.Write(target, data)
}

// accepts reports whether a file with this hash is f. An absent file has the hash "".
func (f File) accepts(hash string) bool {
	return hash != "" && (f.unpinned || strings.EqualFold(hash, f.SHA256))
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxSize+1))
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s is larger than %s", url, humanize.IBytesN(maxSize, 1))
	}
	return data, err
}
