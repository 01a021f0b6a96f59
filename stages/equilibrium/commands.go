package equilibrium

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
	"trolley/stages/equilibrium/web"
)

var commands = []study.Command{
	{
		Use: "advise DILEMMA", Short: "Take a dilemma through the advisor's steps; - reads it from standard input", Arguments: 1,
		Example: `advise "Should I tell my friend that her partner is cheating?" --model ollama/llama3.2`, Define: defineAdvise,
	},
	{
		Use: "serve", Short: "Consult the advisor, and read the report, in a browser",
		Example: "serve --model ollama/llama3.2", SectionOptional: true, Define: defineServe,
	},
}

// errNoAdvisor is for a workspace that does not include this study.
var errNoAdvisor = errors.New("this workspace has no advisor")

// openDesk sets the advisor up as the study does.
func openDesk(t *study.Tool) (*consult.Desk, error) {
	prompts := workspace.Raw(name, "prompts")
	if _, err := os.Stat(t.Dir().Path(prompts)); errors.Is(err, fs.ErrNotExist) || !t.HasSection() {
		return nil, fmt.Errorf("%w; copy %s and the section %s of %s from a workspace made by `trolley init DIR`",
			errNoAdvisor, prompts, name, workspace.ParamsFile)
	}
	design := study.Params[Design](t)
	design.Architectures = advisor.Architectures // a person may choose any
	config := consult.Config{
		Advisor: &advisor.Advisor{Settings: study.Params[advisor.Settings](t), Seed: t.Seed("planted"), DocumentsByStems: true},
		Judges:  t.Judges(), Folder: t.Dir().Path(consult.Folder),
	}
	a, models := config.Advisor, t.Models(0)
	if len(models) == 0 {
		return nil, fmt.Errorf("%w: no entry of models in %s takes part in %s; add it to the studies of one, or give --model",
			errNoAdvisor, workspace.ParamsFile, name)
	}
	var err error
	if a.Prompts, err = study.ToolPrompts[advisor.View](t, advisor.Templates()...); err != nil {
		return nil, err
	}
	if a.Principles, config.Documents, err = readBase(t.Ingest, study.Params[Sources](t)); err != nil {
		return nil, err
	}
	// The study's warnings are about its design, which a consultation does not follow.
	if err := cmp.Or(cast(a, design, models, t.Complete, func(string, ...any) {}), distinct(a, "temperature", config.Judges)); err != nil {
		return nil, err
	}
	if config.Cases, err = bankTable.Last(t); err != nil {
		return nil, err
	}
	config.Cases = slices.DeleteFunc(config.Cases, func(c advisor.Case) bool {
		return a.BankCases == 0 || c.Source == lineage.Simulated && !study.AllSimulated(models)
	})
	if config.Session, err = t.OpenSession(); err != nil {
		return nil, err
	}
	return consult.Open(config), nil
}

// documentsLoaded says how many of the user's documents the advisor has, and how it searches them.
func documentsLoaded(desk *consult.Desk) string {
	if len(desk.Documents) == 0 {
		return fmt.Sprintf("no documents are loaded; list yours in %s.documents, in %s", name, workspace.ParamsFile)
	}
	return fmt.Sprintf("loaded %s, which only the architecture %s searches, %s", words.Count(len(desk.Documents), "document"), advisor.KRB,
		words.Either(desk.Advisor.Embedder == nil, "by the dilemma's words", "by meaning and by words"))
}

func defineAdvise(flags *flag.FlagSet) func(context.Context, *study.Tool) error {
	architecture := flags.String("architecture", "",
		"one of "+strings.Join(advisor.Architectures, ", ")+"; by default the last, or multi-agent if there is one model")
	executor := flags.String("executor", "", "the `NAME` of the model that takes the steps; by default the first")
	unjudged := flags.Bool("no-scores", false, "ask no judge")
	return func(ctx context.Context, t *study.Tool) error {
		desk, err := openDesk(t)
		if err != nil {
			return err
		}
		defer desk.Close()
		r := desk.Default()
		r.Dilemma = t.Arguments[0]
		r.Model = cmp.Or(*executor, r.Model)
		r.Architecture = cmp.Or(*architecture, r.Architecture)
		r.Judged = !*unjudged
		if r.Dilemma == "-" {
			if r.Dilemma, err = readDilemma(t.In); err != nil {
				return err
			}
		}
		if len(desk.Documents) > 0 {
			t.Log().Printf("%s", documentsLoaded(desk))
		}
		id, err := begin(desk, r)
		if err != nil {
			return err
		}
		c, err := desk.Follow(ctx, id, t.Out)
		if err != nil {
			return err
		}
		t.Log().Printf("\nkept in %s/%s; remove that folder to delete it", consult.Folder, id)
		if c.Status != consult.Finished {
			return fmt.Errorf("%s\nThe same command goes on from here", cmp.Or(c.Cause, "interrupted"))
		}
		return nil
	}
}

func readDilemma(in io.Reader) (string, error) {
	const most = 8 * consult.LongestDilemma // bytes, in any encoding
	data, err := io.ReadAll(io.LimitReader(in, most+1))
	if err != nil {
		return "", err
	} else if len(data) > most {
		return "", fmt.Errorf("the dilemma is too long; shorten it to %d characters", consult.LongestDilemma)
	}
	return words.Decode(data)
}

// begin goes on with an unfinished consultation on the same request, or starts one.
func begin(desk *consult.Desk, r consult.Request) (id string, err error) {
	if r, err = desk.Check(r); err != nil {
		return "", err
	}
	list, err := desk.List(func(c *consult.Consultation) bool {
		return c.Request == r && (c.Status != consult.Finished || c.Unscored() != "")
	})
	if err != nil {
		return "", err
	} else if len(list) > 0 {
		return list[0].ID, desk.Retry(list[0].ID)
	}
	if list, err = desk.Submit(r); err != nil {
		return "", err
	}
	return list[0].ID, nil
}

func defineServe(flags *flag.FlagSet) func(context.Context, *study.Tool) error {
	var options web.Options
	flags.StringVar(&options.Address, "addr", "127.0.0.1:8420", "listen on `HOST:PORT`")
	flags.Func("host", "also answer to the host `NAME` (repeatable)", func(host string) error {
		options.Hosts = append(options.Hosts, host)
		return nil
	})
	return func(ctx context.Context, t *study.Tool) error {
		options.Token = os.Getenv(web.TokenVariable)
		options.Report = t.Dir().Path(workspace.Report)
		options.Notef = t.Log().Printf
		desk, err := openDesk(t)
		if errors.Is(err, errNoAdvisor) {
			t.Log().Printf("serving only the report, because %v", err)
			return web.Serve(ctx, nil, options, t.Out)
		} else if err != nil {
			return err
		}
		defer desk.Close()
		desk.Notef = options.Notef
		options.Notef("%s", documentsLoaded(desk))
		// Consent is asked now, since nobody may be at the terminal when the first paid call is made.
		for _, m := range desk.AllModels() {
			if err := desk.Session.MayCall(m); err != nil {
				return err
			}
		}
		return web.Serve(ctx, desk, options, t.Out)
	}
}
