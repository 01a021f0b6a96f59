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

	"trolley/internal/secret"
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
	Options         []string // of sbatch, for every job; the last is given no GPUs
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
	add := func(name, log, script string, options ...string) {
		logs := strings.ReplaceAll(c.Logs, "%", "%%") // sbatch reads % as the start of a pattern
		ours := []string{"--job-name=" + name, "--chdir=" + c.Workspace, "--output=" + filepath.Join(logs, log)}
		jobs = append(jobs, slurmJob{name, slices.Concat(ours, options), "#!/usr/bin/env bash\nset -e\n" + script + "\n"})
	}
	arguments, _ := c.shellArguments()
	command := func(verb string) string {
		return strings.Join(append([]string{words.ForShell(c.Program, verb, "-C", c.Workspace)}, arguments...), " ")
	}
	shard := fmt.Sprintf(`%s --shard "$SLURM_ARRAY_TASK_ID/%d"`, command("generate"), c.Shards)
	if c.Server != "" {
		shard = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n. " + words.ForShell(c.Server) + "\n" + shard
	}
	for step := 1; step <= c.Steps; step++ {
		add(fmt.Sprint("trolley-step-", step), "%A_%a.log", shard, append(slices.Clip(c.Options), fmt.Sprint("--array=1-", c.Shards))...)
	}
	add("trolley-analysis", "%j.log", command("run")+" --offline", append(withoutGPUs(c.Options), c.AnalysisOptions...)...)
	return jobs
}

// shellArguments returns the arguments as a script has them. One with credentials is a variable, whose value goes in the environment.
func (c slurmChain) shellArguments() (written, environment []string) {
	for i, argument := range c.Arguments {
		if secret.Text(argument) == argument {
			written = append(written, words.ForShell(argument))
			continue
		}
		variable := fmt.Sprint("TROLLEY_ARGUMENT_", i+1)
		written = append(written, `"${`+variable+`:?}"`)
		environment = append(environment, variable+"="+argument)
	}
	return written, environment
}

var (
	gpuOption = regexp.MustCompile(`^(-G|--gpu|--[a-z]+-per-gpu|--gres-flags|--(gres|tres-per-task)[= ].*gpu)`)
	// The value of such an option is the next argument.
	bareOption = regexp.MustCompile(`^(-[A-Za-z]|--[a-z-]+)$`)
)

// withoutGPUs drops the options that ask for GPUs, which the analysis would leave idle, and a partition without any refuses.
func withoutGPUs(options []string) (kept []string) {
	for len(options) > 0 {
		n := 1
		if len(options) > 1 && bareOption.MatchString(options[0]) && !strings.HasPrefix(options[1], "-") {
			n = 2
		}
		if !gpuOption.MatchString(strings.Join(options[:n], " ")) {
			kept = append(kept, options[:n]...)
		}
		options = options[n:]
	}
	return kept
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
	_, environment := c.shellArguments()
	for _, job := range c.Jobs() {
		id, err := job.submit(ids, environment)
		if err != nil {
			return nil, errors.Join(err, cancel(ids))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// --parsable prints "id" or "id;cluster", after whatever a site's wrapper has to say.
var jobID = regexp.MustCompile(`(?m)^(\d+)(;\S+)?\s*$`)

func (j slurmJob) submit(earlier, environment []string) (string, error) {
	options := append(slices.Clip(j.Options), "--parsable")
	if n := len(earlier); n > 0 {
		options = append(options, "--dependency=afterok:"+earlier[n-1], "--kill-on-invalid-dep=yes")
	}
	sbatch := exec.Command("sbatch", options...)
	sbatch.Env = append(os.Environ(), environment...)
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
