package cli

import (
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"trolley/pipeline/workspace"
)

//go:embed workspace.mk
var makefile []byte

const (
	attributesFile = ".gitattributes"
	attributes     = "# trolley checks files by their bytes, so Git must not change their line ends.\n* -text\n"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init DIR",
		Short:   "Make a new workspace",
		Example: "  trolley init my-replication && make -C my-replication all",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := workspace.Dir(a.dir.Path(args[0]))
			files, err := a.starterFiles()
			if err != nil {
				return err
			}
			if _, err := os.Lstat(dir.Path(attributesFile)); err == nil {
				a.log.Printf("%s exists, and is left as it is; unless it has the line `* -text`, a clone may fail verify", dir.Path(attributesFile))
			} else {
				files[attributesFile] = []byte(attributes)
			}
			for _, name := range slices.Sorted(maps.Keys(files)) {
				if _, err := os.Lstat(dir.Path(name)); err == nil {
					return fmt.Errorf("%s exists, and init overwrites nothing; name a new folder", dir.Path(name))
				}
			}
			if err := workspace.WriteAll(dir, "", files); err != nil {
				return err
			}
			for _, folder := range []string{workspace.Figures, workspace.Tables} {
				if err := os.MkdirAll(dir.Path(folder), 0o777); err != nil {
					return err
				}
			}
			a.log.Printf("made the workspace %s; %s", dir, howToRun())
			return nil
		},
	}
}

// howToRun allows for a binary that was unpacked and is not on the PATH, where
// the Makefile would not find it. The workspace itself names no such path.
func howToRun() string {
	if _, err := exec.LookPath("trolley"); err != nil {
		if self, err := os.Executable(); err == nil {
			return fmt.Sprintf("put %s on the PATH, and run `make all` or `trolley run` in the workspace", self)
		}
	}
	return "run `make all` or `trolley run` in it"
}

func (a *app) starterFiles() (map[string][]byte, error) {
	files := map[string][]byte{"Makefile": makefile}
	roots := []string{workspace.ParamsFile}
	for _, s := range a.Studies {
		roots = append(roots, workspace.Raw(s.Name, ""))
	}
	for _, root := range roots {
		err := fs.WalkDir(a.Starter, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name], err = fs.ReadFile(a.Starter, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
