package cli

import (
	"errors"
	"fmt"
	"slices"

	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// leftovers returns the studies that have outputs in a run, and that have since been renamed or deleted.
func (a *app) leftovers(outputs workspace.Outputs) []string {
	known := a.inRun(outputs.Run()).studyNames()
	found := stage.Context{Dir: a.dir, Outputs: outputs}.StudiesWithOutputs()
	return lists.Filter(found, func(name string) bool { return !slices.Contains(known, name) })
}

const leftoverRemedy = "it is no longer a study, and `trolley render` removes its outputs"

// removeLeftovers takes such studies out of every run. Their replies stay.
func (a *app) removeLeftovers() error {
	for _, outputs := range a.allRuns() {
		names := a.leftovers(outputs)
		for _, name := range names {
			a.log.Printf("%s is no longer a study, so its outputs are removed; its replies are kept", outputs.Of(name).Address())
			if err := (stage.Context{Dir: a.dir, Outputs: outputs}).RemoveStudy(name, a.note); err != nil {
				return err
			}
		}
		if len(names) == 0 {
			continue
		}
		if err := errors.Join(engine.WithdrawComparison(a.dir), engine.WriteJoint(a.dir, outputs)); err != nil {
			return err
		}
	}
	return nil
}

// refuseLeftovers keeps a study that is gone from being passed on as a current one.
func (a *app) refuseLeftovers(runs []workspace.Outputs) error {
	for _, outputs := range runs {
		if names := a.leftovers(outputs); len(names) > 0 {
			return fmt.Errorf("%s: %s", outputs.Of(names[0]).Address(), leftoverRemedy)
		}
	}
	return nil
}
