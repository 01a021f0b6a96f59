package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/workspace"
)

func TestScripts(t *testing.T) {
	model := fakemodel.Start(t, fakemodel.Rates)
	closed := httptest.NewServer(nil)
	closed.Close()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			files := httptest.NewServer(http.FileServer(http.Dir(env.WorkDir)))
			env.Defer(files.Close)
			env.Setenv("FILES", files.URL)
			env.Setenv("GOGC", os.Getenv("GOGC"))
			env.Setenv("FAKE", model.URL)
			env.Setenv("SMALL_DEMO", smallDemo)
			env.Setenv("DOWN", closed.URL)
			env.Setenv("OLLAMA_HOST", closed.URL)
			env.Setenv("OPENAI_BASE_URL", closed.URL)
			env.Setenv("CHECKOUT", studytest.Root(""))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// replace FILE OLD NEW edits a file.
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				text := ts.ReadFile(args[0])
				if !strings.Contains(text, args[1]) {
					ts.Fatalf("%s does not hold %q", args[0], args[1])
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o666))
			},
			// snapshot FILE writes the hash and time of every output.
			"snapshot": func(ts *testscript.TestScript, _ bool, args []string) {
				dir, listing := workspace.Dir(ts.MkAbs(".")), ""
				for _, folder := range []string{"figures", "tables", "data/derived"} {
					files, err := dir.List(folder)
					ts.Check(err)
					for _, file := range files {
						hash, _ := dir.Hash(file)
						info, err := os.Stat(dir.Path(file))
						ts.Check(err)
						listing += fmt.Sprintln(file, hash, info.ModTime())
					}
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(listing), 0o666))
			},
		},
	})
}
