package stage

import (
	"os"
	"testing"

	"trolley/pipeline/workspace"
)

func TestALargeOutputWaitsInADraftUntilCommit(t *testing.T) {
	dir, large := workspace.Dir(t.TempDir()), make([]byte, mostHeld+1)
	begin := func() *Work {
		w := Context{Dir: dir}.Begin("s")
		w.Write("report/large", large)
		if hash, _ := dir.Hash("report/large"); hash != "" || w.outputs["report/large"].data != nil {
			t.Fatal("the output is in place, or in memory")
		}
		return w
	}
	begin().Discard()
	if files, _ := os.ReadDir(dir.Path("report")); len(files) > 0 {
		t.Errorf("a stage that failed left %v", files)
	}
	if err := begin().Commit(workspace.Outputs{}.Of("s").Record(Render), nil, nil); err != nil {
		t.Fatal(err)
	}
	files, _ := os.ReadDir(dir.Path("report"))
	if hash, _ := dir.Hash("report/large"); hash != workspace.Sum(large) || len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}
