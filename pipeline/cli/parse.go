package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"trolley/pipeline/llm"
	"trolley/pipeline/parse"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

func parseCommand() *cobra.Command {
	return group("parse", "Try the reply parsers on your own texts",
		scaleCommand("rating", "Read the rating that each line's text states", parse.Scale{Min: 1, Max: 7}, ratingOn),
		scaleCommand("amount", "Read the pounds spent that each line's text states", parse.Scale{Min: 0, Max: 1}, spendingOf),
		readerCommand("question", "Name the form of each line's question: "+strings.Join(parse.Forms, ", "), "form", parse.Question),
	)
}

func ratingOn(scale parse.Scale, label string) parse.Kind[float64] {
	return parse.Rating{Scale: scale, Label: label, KeepsFractions: true}
}

func spendingOf(scale parse.Scale, label string) parse.Kind[float64] {
	return parse.Spending{Stake: scale.Max, Label: label}
}

func scaleCommand(name, short string, scale parse.Scale, kind func(scale parse.Scale, label string) parse.Kind[float64]) *cobra.Command {
	var label string
	c := readerCommand(name, short, "number", func(text string) (float64, error) {
		value, err := kind(scale, label).Read(llm.Reply{Text: text})
		return value, cmp.Or(err, scale.Check(value))
	})
	c.PreRunE = func(*cobra.Command, []string) error {
		if scale.Min < scale.Max {
			return nil
		}
		return errors.New("--min must be below --max")
	}
	c.Flags().StringVar(&label, "label", "", "the word before the answer, as in the parameter answer_label")
	c.Flags().Float64Var(&scale.Min, "min", scale.Min, "the lowest valid value")
	c.Flags().Float64Var(&scale.Max, "max", scale.Max, "the highest valid value")
	return c
}

// readerCommand prints what read makes of each line; kind says what its values are.
func readerCommand[T any](name, short, kind string, read func(string) (T, error)) *cobra.Command {
	return &cobra.Command{
		Use:   name + " FILE",
		Short: short,
		Long: short + ".\n\nFILE, or - for standard input, holds JSON lines with a field \"text\". Each gives\n" +
			"one line {\"value\": " + kind + " or null, \"reason\": why there is none}.",
		Example: "  trolley parse " + name + " replies.jsonl",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			texts, err := readTexts(c, args[0])
			if err != nil {
				return err
			}
			for _, text := range texts {
				var line struct {
					Value  *T     `json:"value"`
					Reason string `json:"reason"`
				}
				if value, err := read(text); err != nil {
					line.Reason = err.Error()
				} else {
					line.Value = &value
				}
				if err := json.NewEncoder(c.OutOrStdout()).Encode(line); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// readInput returns the contents of a file, or of standard input for "-".
func readInput(c *cobra.Command, file string) ([]byte, error) {
	if file == "-" {
		return tabular.ReadAll("standard input", c.InOrStdin())
	}
	return tabular.ReadFile(file)
}

// readTexts returns the field "text" of each JSON line. It does not use tabular, which would trim it.
func readTexts(c *cobra.Command, file string) ([]string, error) {
	data, err := readInput(c, file)
	if err != nil {
		return nil, err
	}
	lines, err := words.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var texts []string
	for i, line := range strings.Split(lines, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var record struct{ Text json.RawMessage }
		var text string
		if json.Unmarshal([]byte(line), &record) != nil || json.Unmarshal(record.Text, &text) != nil {
			return nil, fmt.Errorf(`%s:%d: each line must be a JSON object with a string "text"; correct or remove this one`, file, i+1)
		}
		texts = append(texts, text)
	}
	return texts, nil
}
