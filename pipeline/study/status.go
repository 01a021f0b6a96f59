package study

import (
	"fmt"

	"trolley/pipeline/stage"
)

// A Status says whether a stage must run, and why.
type Status struct {
	Stage   Stage
	Reasons []string // none if it is up to date
}

// Status reports on each stage of a study, and changes nothing.
func (r *Runner) Status(s Study) ([]Status, error) {
	var report []Status
	for i, name := range stage.Names {
		_, changes, err := r.changes(s, Stage(name))
		if err != nil {
			return nil, err
		}
		status := Status{Stage: Stage(name)}
		for _, c := range changes {
			status.Reasons = append(status.Reasons, c.Reason)
		}
		if len(changes) == 0 && i > 0 && len(report[i-1].Reasons) > 0 {
			status.Reasons = []string{fmt.Sprintf("it follows %s, which is stale", stage.Names[i-1])}
		}
		report = append(report, status)
	}
	return report, nil
}
