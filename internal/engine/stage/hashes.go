package stage

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"
	"sync"

	"trolley/pipeline/workspace"
)

// This file remembers the SHA-256 of a study's large files, so that a command
// need not read gigabytes to learn that nothing has changed.
//
// A file is taken to be unchanged while its size and modification time are. That is
// assumed only of outputs and closed segments, which nobody edits. `trolley verify`
// does not use these hashes.

const (
	format   = 1
	fileName = ".hashes.json"
	// SmallestRemembered is the size from which a file's hash is remembered. A smaller file is read each time.
	SmallestRemembered = 64 << 10
)

// Hashes are those of one study's files. They are safe for concurrent use.
type Hashes struct {
	dir     workspace.Dir
	outputs workspace.Outputs
	file    string

	mu      sync.Mutex
	known   map[string]known // nil until it is needed
	changed bool
}

type stored struct {
	Format int              `json:"format"`
	Files  map[string]known `json:"files"`
}

type known struct {
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // in nanoseconds since 1970
	SHA256   string `json:"sha256"`
}

func (k known) fits(info fs.FileInfo) bool {
	return k.Size == info.Size() && k.Modified == info.ModTime().UnixNano()
}

// OpenHashes returns the cache in a study's derived folder. One that is absent or unreadable is empty.
func OpenHashes(dir workspace.Dir, outputs workspace.Outputs, folder string) *Hashes {
	return &Hashes{dir: dir, outputs: outputs, file: path.Join(folder, fileName)}
}

// Of returns what workspace.Dir.Hash does.
func (c *Hashes) Of(name string) (string, error) {
	info := c.stat(name)
	if info == nil {
		return c.dir.Hash(name)
	}
	c.mu.Lock()
	k := c.load()[name]
	c.mu.Unlock()
	if k.fits(info) {
		return k.SHA256, nil
	}
	hash, err := c.dir.Hash(name)
	if err == nil {
		c.remember(name, info, hash)
	}
	return hash, err
}

// Wrote notes the hash of a file that was just written.
func (c *Hashes) Wrote(name, hash string) {
	if info := c.stat(name); info != nil {
		c.remember(name, info, hash)
	}
}

// stat returns nil for a file whose hash is not to be remembered.
func (c *Hashes) stat(name string) fs.FileInfo {
	if !c.outputs.Holds(name) && !strings.HasSuffix(name, workspace.ClosedSegmentSuffix) {
		return nil
	}
	info, err := os.Stat(c.dir.Path(name))
	if err != nil || info.Size() < SmallestRemembered {
		return nil
	}
	return info
}

func (c *Hashes) remember(name string, info fs.FileInfo, hash string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.load()[name] = known{info.Size(), info.ModTime().UnixNano(), hash}
	c.changed = true
}

func (c *Hashes) load() map[string]known {
	if c.known == nil {
		c.known = map[string]known{}
		var s stored
		if data, err := c.dir.Read(c.file); err == nil && json.Unmarshal(data, &s) == nil && s.Format == format {
			maps.Copy(c.known, s.Files)
		}
	}
	return c.known
}

// Save stores what is new. The caller must hold the study's lock. A failure costs
// only time, and is not reported.
func (c *Hashes) Save() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.changed {
		return
	}
	maps.DeleteFunc(c.known, func(name string, _ known) bool { return c.stat(name) == nil })
	if data, err := json.Marshal(stored{format, c.known}); err == nil {
		_ = c.dir.Write(c.file, data)
	}
	c.changed = false
}
