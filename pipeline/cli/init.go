package cli

import (
	"bytes"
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

//go:embed workspace.gitignore
var gitignore []byte

//go:embed workspace.gitattributes
var gitattributes []byte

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
			a.addGitFiles(dir, files)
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

// addGitFiles adds those that a folder lacks. Of any other, it names the lines that the user should add.
func (a *app) addGitFiles(dir workspace.Dir, files map[string][]byte) {
	wanted := map[string][]byte{".gitattributes": gitattributes, ".gitignore": gitignore}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if _, err := os.Lstat(dir.Path(name)); err != nil {
			files[name] = wanted[name]
			continue
		}
		a.log.Printf("%s exists, and is left as it is; for clones to merge and verify, it needs these lines:\n%s", dir.Path(name), bytes.TrimSpace(wanted[name]))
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
