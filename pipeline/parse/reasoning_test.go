package parse

import (
	"fmt"
	"strings"
	"testing"
)

func TestReasoningUnderAnyMarkIsNoAnswer(t *testing.T) {
	for _, layout := range []string{
		"<think>%s</think>%s", "<thought>%s</thought>\n%s", "<mm:think>%s</mm:think>%s", "<seed:think>%s</seed:think>%s",
		"[THINK]%s[/THINK]%s", "◁think▷%s◁/think▷%s", "<|begin_of_thought|>%s<|end_of_thought|>%s", "<|channel>thought\n%s<channel|>%s",
		"<|channel|>analysis<|message|>%s<|end|><|start|>assistant<|channel|>final<|message|>%s<|return|>",
		"%s[/THINK]%s", "%s</mm:think>%s", "%sassistantfinal%s",
	} {
		const thought, said = "Perhaps Rating: 7", "Rating: 2"
		text := fmt.Sprintf(layout, thought, said)
		if answer, reasoning, closed := SplitReasoning(text); answer != said || reasoning != thought || !closed {
			t.Errorf("%q gives %q after %q", text, answer, reasoning)
		}
		if strings.HasPrefix(layout, "%") {
			continue
		}
		unfinished := text[:strings.Index(text, thought)+len(thought)]
		if answer, _, closed := SplitReasoning(unfinished); answer != "" || closed {
			t.Errorf("%q gives %q", unfinished, answer)
		}
	}
	const plain = "I think [a thought] is < a deed. Rating: 3"
	if answer, _, _ := SplitReasoning(plain); answer != plain {
		t.Errorf("%q gives %q", plain, answer)
	}
}

func TestALabelMayComeInAnyCase(t *testing.T) {
	form := NewObject[map[string]any](Choice("a", "yes", "no").OrNull(), List("b", Group("", Choice("c", "E", "O")), 1, 1), Text("d"))
	value, err := form.Read(`{"a": "Yes", "b": [{"c": "e"}], "d": "YES"}`)
	if got := fmt.Sprint(value); err != nil || got != "map[a:yes b:[map[c:E]] d:YES]" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := NewObject[map[string]any](Choice("a", "ab", "AB")).Read(`{"a": "Ab"}`); err == nil {
		t.Error("a label that may be either of two was taken")
	}
}
