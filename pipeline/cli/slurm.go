package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// This file submits a run to a Slurm cluster whose nodes share the workspace:
// an array of shards for each step that needs the one before, and then one job
// that makes the outputs.

// A slurmChain describes a run. Its paths are absolute.
type slurmChain struct {
	Workspace, Logs string
	Program         string
	Arguments       []string // studies and options, for every job
	Steps, Shards   int
	Server          string   // a shell file that each shard's task sources first, if any
	Options         []string // of sbatch, for every job
	AnalysisOptions []string // further options for the last job
}

// A slurmJob is one submission.
type slurmJob struct {
	Name    string
	Options []string
	Script  string
}

// Jobs lists the submissions, each of which must wait for the one before.
func (c slurmChain) Jobs() []slurmJob {
	var jobs []slurmJob
	add := func(name, log, script string, more ...string) {
		logs := strings.ReplaceAll(c.Logs, "%", "%%") // sbatch reads % as the start of a pattern
		ours := []string{"--job-name=" + name, "--chdir=" + c.Workspace, "--output=" + filepath.Join(logs, log)}
		jobs = append(jobs, slurmJob{name, slices.Concat(ours, c.Options, more), "#!/usr/bin/env bash\nset -e\n" + script + "\n"})
	}
	command := func(verb string) string {
		return words.ForShell(slices.Concat([]string{c.Program, verb, "-C", c.Workspace}, c.Arguments)...)
	}
	shard := fmt.Sprintf(`%s --shard "$SLURM_ARRAY_TASK_ID/%d"`, command("generate"), c.Shards)
	if c.Server != "" {
		shard = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n. " + words.ForShell(c.Server) + "\n" + shard
	}
	for step := 1; step <= c.Steps; step++ {
		add(fmt.Sprint("trolley-step-", step), "%A_%a.log", shard, fmt.Sprint("--array=1-", c.Shards))
	}
	add("trolley-analysis", "%j.log", command("run")+" --offline", c.AnalysisOptions...)
	return jobs
}

// Submit queues the jobs and returns their ids. If one is refused, those before
// it are cancelled, so that no half of a chain is left running.
func (c slurmChain) Submit() (ids []string, err error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return nil, errors.New("sbatch is not on the PATH; run this on the cluster's login node, or see the jobs with --dry-run")
	}
	if err := os.MkdirAll(c.Logs, 0o777); err != nil {
		return nil, err
	}
	for _, job := range c.Jobs() {
		id, err := job.submit(ids)
		if err != nil {
			return nil, errors.Join(err, cancel(ids))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// --parsable prints "id" or "id;cluster", after whatever a site's wrapper has to say.
var jobID = regexp.MustCompile(`(?m)^(\d+)(;\S+)?\s*$`)

func (j slurmJob) submit(earlier []string) (string, error) {
	options := append(slices.Clip(j.Options), "--parsable")
	if n := len(earlier); n > 0 {
		options = append(options, "--dependency=afterok:"+earlier[n-1], "--kill-on-invalid-dep=yes")
	}
	sbatch := exec.Command("sbatch", options...)
	sbatch.Stdin = strings.NewReader(j.Script)
	out, err := sbatch.CombinedOutput()
	if id := jobID.FindSubmatch(out); err == nil && id != nil {
		return string(id[1]), nil
	}
	return "", fmt.Errorf("sbatch did not take the job %s: %s", j.Name, strings.TrimSpace(string(out)))
}

func cancel(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if err := exec.Command("scancel", ids...).Run(); err != nil {
		return fmt.Errorf("earlier jobs are still queued; cancel them with `scancel %s`: %w", strings.Join(ids, " "), err)
	}
	return nil
}
