//go:build live

package live

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/words"
)

// The node claims four processors, so that four shards run at once on any machine.
const slurmConf = `ClusterName=local
SlurmctldHost=localhost(ADDRESS)
SlurmUser=USER
SlurmdUser=USER
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=DIR/munge
StateSaveLocation=DIR
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName=localhost NodeAddr=ADDRESS CPUs=4
PartitionName=main Nodes=localhost Default=YES State=UP
MailProg=/bin/true
`

// startSlurm starts a cluster of its own, at which it points this process's children.
func startSlurm(t *testing.T) {
	// Slurm listens where the machine's name points.
	name, err := os.Hostname()
	must(t, err)
	address, err := net.ResolveIPAddr("ip4", name)
	if err != nil || !address.IP.IsLoopback() {
		t.Skipf("NOT RUN: Slurm would listen beyond this machine; map %s to 127.0.0.1 in /etc/hosts", name)
	}
	me, err := user.Current()
	must(t, err)
	dir, err := os.MkdirTemp("", "slurm") // a socket's path must be short
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	in := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.Chmod(dir, 0o755))
	must(t, os.Mkdir(in("spool"), 0o755))
	conf := strings.NewReplacer("ADDRESS", address.String(), "USER", me.Username, "DIR", dir).Replace(slurmConf)
	write(t, in("slurm.conf"), fmt.Appendf(nil, "%sSlurmctldPort=%s\nSlurmdPort=%s\n", conf, freePort(t), freePort(t)))
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	must(t, exec.Command(installed(t, "mungekey"), "--create", "--keyfile="+in("key")).Run())
	serve(t, exec.Command(installed(t, "munged"), "-F", "--key-file="+in("key"),
		"--socket="+in("munge"), "--pid-file="+in("munge.pid"), "--seed-file="+in("seed")))
	await(t, "munged", func() bool { _, err := os.Stat(in("munge")); return err == nil })
	serve(t, exec.Command(installed(t, "slurmctld"), "-D"))
	serve(t, exec.Command(installed(t, "slurmd"), "-D", "-N", "localhost"))
	await(t, "an idle node", func() bool { return client("sinfo", "-h", "-o", "%t") == "idle" })
	t.Cleanup(func() {
		client("scancel", "--signal=KILL", "--full", "--partition=main")
		awaitEmptyQueue(t)
	})
}

func client(name string, args ...string) string {
	out, err := exec.Command(name, args...).Output()
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(string(out))
}

func awaitEmptyQueue(t *testing.T) {
	await(t, "the queue to empty", func() bool { return client("squeue", "-h") == "" })
}

// makeCluster submits deliberation, and returns the ids of the jobs.
func (s *space) makeCluster(t *testing.T, variables ...string) (ids []string) {
	t.Helper()
	c := exec.Command("make", append([]string{"-s", "cluster", "TROLLEY=" + program(t), "STUDY=deliberation", "SHARDS=4"}, variables...)...)
	c.Dir, c.Env = string(s.Dir), append(s.env, "MAKEFLAGS=")
	out, err := c.CombinedOutput()
	if t.Log(string(out)); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if id, name, _ := strings.Cut(line, " "); strings.HasPrefix(name, "trolley-") {
			ids = append(ids, id)
		}
	}
	t.Cleanup(func() {
		logs, _ := s.List("data/derived/cluster")
		for _, file := range logs {
			if text := read(t, string(s.Dir), file); t.Failed() {
				t.Logf("%s ends with:\n%s", file, text[max(0, len(text)-600):])
			}
		}
	})
	return ids
}

// killTask ends a task's trolley as a lack of memory would. scancel would let it finish its calls.
func killTask(t *testing.T, task string) {
	for line := range strings.Lines(client("scontrol", "listpids", client("squeue", "-h", "-j", task, "-o", "%A"))) {
		pid, err := strconv.Atoi(strings.Fields(line)[0])
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); err == nil && string(name) == "trolley\n" {
			must(t, syscall.Kill(pid, syscall.SIGKILL))
			return
		}
	}
	t.Fatal("no trolley runs in task", task)
}

func testServerHook(t *testing.T, gguf string, oneProcess *space) {
	startSlurm(t)
	s := newSpace(t, filepath.Join(t.TempDir(), "Ann's 100% run"))
	hook := "ports=(" + strings.Join([]string{freePort(t), freePort(t), freePort(t), freePort(t)}, " ") + `)
port=${ports[SLURM_ARRAY_TASK_ID - 1]}
` + words.ForShell(llamaServer(t, gguf)...) + ` -c 2048 --port "$port" &
until curl -sf --noproxy '*' "http://127.0.0.1:$port/health" >/dev/null; do kill -0 $!; sleep 0.5; done
export LLAMACPP_BASE_URL=http://127.0.0.1:$port/v1
`
	write(t, s.Path("serve.sh"), []byte(hook))
	s.makeCluster(t, "MODEL="+llamaModel, "SET="+strings.Join(tiny, " "), "SERVER=serve.sh")
	awaitEmptyQueue(t)
	sameOutputs(t, oneProcess.outputs(t), s.outputs(t))
}

// The model is a fake here, so that the test can say when a task dies, and count every call.
func TestSlurmGoesOnAfterATaskIsKilled(t *testing.T) {
	startSlurm(t)
	const inFlight = 2
	settings := []string{
		"deliberation.types=[personal]", "deliberation.judge_sample=12", fmt.Sprint("limits.concurrency=", inFlight),
		"sampling.max_tokens=25000", // room to reason, so that no task spends a call on finding that out
	}
	reference := fakemodel.Start(t, fakemodel.Plausible)
	oneProcess := newSpace(t, t.TempDir(), "OPENAI_BASE_URL="+reference.URL)
	oneProcess.run(t, slices.Concat([]string{"run", "deliberation", "--model=openai/fake"}, settings)...)

	// Every task is held after its tenth call, however early or late it starts. Its key tells it from the others.
	var held atomic.Int32
	var callsByTask sync.Map
	killed := make(chan struct{})
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if calls, _ := callsByTask.LoadOrStore(r.APIKey, new(atomic.Int32)); calls.(*atomic.Int32).Add(1) > 10 {
			held.Add(1)
			select {
			case <-killed:
			case <-t.Context().Done():
			}
		}
		return fakemodel.Plausible(r)
	})
	s := newSpace(t, t.TempDir(), "OPENAI_BASE_URL="+server.URL)
	write(t, s.Path("key.sh"), []byte("export OPENAI_API_KEY=key-of-task-$SLURM_ARRAY_TASK_ID\n"))
	variables := []string{"MODEL=openai/fake", "SERVER=key.sh", "SET=" + strings.Join(settings, " ")}
	ids := s.makeCluster(t, variables...)
	if len(ids) != 3 {
		t.Fatalf("the jobs are %v, and should be the conversations, the judge and the analysis", ids)
	}
	await(t, "four running shards", func() bool { return held.Load() == 4*inFlight })
	killTask(t, ids[0]+"_2")
	await(t, "the task to die", func() bool { return len(strings.Fields(client("squeue", "-h", "-j", ids[0], "-o", "%i"))) == 3 })
	close(killed)
	awaitEmptyQueue(t)
	if s.IsFolder("tables/deliberation") {
		t.Fatal("an unfinished run was analysed")
	}

	s.makeCluster(t, variables...)
	awaitEmptyQueue(t)
	sameOutputs(t, oneProcess.outputs(t), s.outputs(t))
	if repeated := len(server.Requests()) - len(reference.Requests()); repeated != inFlight {
		t.Errorf("%d calls were repeated, and %d were in flight", repeated, inFlight)
	}
}
