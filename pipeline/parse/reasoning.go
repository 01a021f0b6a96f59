package parse

import (
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// reasoningMarks are the patterns with which models open and close their reasoning.
var reasoningMarks = [][2]string{
	{`<(?:\w+:)?(?:think|thinking|thought|reasoning)>`, `</(?:\w+:)?(?:think|thinking|thought|reasoning)>`}, // also <mm:think>
	{`\[THINK\]`, `\[/THINK\]`},
	{`◁think▷`, `◁/think▷`},
	{`<\|(?:begin_of_thought|START_THINKING)\|>`, `<\|(?:end_of_thought|END_THINKING)\|>`},
	{`<\|channel>thought`, `<channel\|>`},
	// The channels of gpt-oss. A server that hides special tokens leaves only "assistantfinal".
	{`<\|channel\|>(?:analysis|commentary)<\|message\|>`, `<\|channel\|>final(?: ?<\|constrain\|> ?\w+)?<\|message\|>|assistantfinal`},
}

var (
	reasoningStart, reasoningEnd = anyMark(0), anyMark(1)
	// channelFraming is what else gpt-oss puts around its messages.
	channelFraming = strings.NewReplacer("<|start|>assistant", "", "<|end|>", "", "<|return|>", "")
)

func anyMark(side int) words.Pattern {
	patterns := lists.Map(reasoningMarks, func(marks [2]string) string { return marks[side] })
	return words.LazyPattern(`(?i)` + strings.Join(patterns, "|"))
}

// SplitReasoning separates a reply's answer from reasoning in <think> tags or their like.
// Some chat templates supply the opening mark, so a closing one alone counts.
// closed is false if the reply ends in mid-thought.
func SplitReasoning(text string) (answer, reasoning string, closed bool) {
	if !strings.ContainsAny(text, "<◁") && !strings.Contains(text, "[/") && !strings.Contains(text, "[THINK]") && !strings.Contains(text, "assistantfinal") {
		return text, "", true // most replies, without the cost of the patterns
	}
	if strings.Contains(text, "<|channel|>") {
		text = channelFraming.Replace(text)
	}
	for {
		start, end := reasoningStart().FindStringIndex(text), reasoningEnd().FindStringIndex(text)
		switch {
		case start == nil && end == nil:
			return answer + text, strings.TrimSpace(reasoning), true
		case end == nil:
			return answer + text[:start[0]], strings.TrimSpace(reasoning + text[start[1]:]), false
		case start == nil || start[0] > end[0]:
			start = []int{0, 0}
		}
		answer, reasoning = answer+text[:start[0]], reasoning+text[start[1]:end[0]]+"\n"
		text = strings.TrimLeft(text[end[1]:], " \n")
	}
}
