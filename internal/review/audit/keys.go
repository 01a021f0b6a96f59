package audit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"trolley/internal/engine/history"
	"trolley/internal/generate/batches"
	"trolley/internal/secret"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

var (
	secretName = words.LazyPattern(`(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)$`)
	// What people paste into params.yaml: a password in an address, or a key of the usual shapes.
	secretShape = words.LazyPattern(`://[^/\s:@]+:[^/\s@]+@|[?&](?i:api[-_]?key|key|token)=[\w-]{12}|\b(?:sk-|xai-|AIza)[\w-]{24}`)
)

// dropCredentials cleans the addresses in the archive's copies of params.yaml, and of the
// files in which a release may have kept one whole. No record has the hash of any of these.
func (d *deposit) dropCredentials() error {
	for file := range d.files {
		if file != workspace.ParamsFile && !workspace.IsIn(batches.Folder(""), file) && !workspace.IsIn(history.Folder(""), file) {
			continue
		}
		data, err := d.Dir.Read(file)
		if err != nil {
			return err
		}
		text, err := words.Decode(data)
		if err != nil {
			continue // it is no file of ours
		}
		// In a batch's replies, only the last line has an address. What a model said stays as it is.
		said := max(0, strings.LastIndex(text, "\n"+`{"ending":`))
		if clean := text[:said] + secret.Text(text[said:]); clean != text {
			d.files[file] = []byte(clean)
			d.Log.Printf("the archive's copy of %s has base_url without its password and query", file)
		}
	}
	return nil
}

// refuseKeys looks for the environment's keys, and for those in today's addresses. Trolley writes none, but users put files in data/raw too.
func (d *deposit) refuseKeys() error {
	parameters, err := d.Dir.Read(workspace.ParamsFile)
	if err != nil {
		return err
	}
	archived := parameters
	if clean := d.files[workspace.ParamsFile]; clean != nil {
		archived = clean
	}
	if at := secretShape().FindIndex(archived); at != nil {
		return fmt.Errorf("%s:%d: this looks like a key or a password; remove it, and keep it in the environment",
			workspace.ParamsFile, 1+bytes.Count(archived[:at[0]], []byte("\n")))
	}
	keys := map[string][]byte{}
	for i, hidden := range secret.InText(string(parameters)) {
		keys[fmt.Sprintf("credential %d in the addresses of %s", i+1, workspace.ParamsFile)] = []byte(hidden)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		value = strings.TrimSpace(value)
		if len(value) >= secret.Shortest && (secretName().MatchString(name) || bytes.Contains(parameters, []byte("key_env: "+name))) {
			keys[name] = []byte(value)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(d.files)) {
		if len(keys) == 0 {
			break
		}
		if name, err := d.keyIn(file, keys); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		} else if name != "" {
			return fmt.Errorf("%s holds the value of %s; remove it, and archive again", file, name)
		}
	}
	return nil
}

// keyIn returns the name of a key that a file holds, or "".
func (d *deposit) keyIn(file string, keys map[string][]byte) (string, error) {
	f, err := d.open(file, d.files[file])
	if err != nil {
		return "", err
	}
	defer f.Close()
	var from io.Reader = f
	if strings.HasSuffix(file, ".zst") {
		z, err := zstd.NewReader(f)
		if err != nil {
			return "", err
		}
		defer z.Close()
		from = z
	}
	const block, overlap = 1 << 20, 4096
	for window := new(bytes.Buffer); ; window.Next(window.Len() - overlap) {
		_, err := io.CopyN(window, from, block)
		for _, name := range slices.Sorted(maps.Keys(keys)) {
			if bytes.Contains(window.Bytes(), keys[name]) {
				return name, nil
			}
		}
		if errors.Is(err, io.EOF) {
			return "", nil
		} else if err != nil {
			return "", err
		}
	}
}
