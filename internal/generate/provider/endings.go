package provider

import (
	"slices"
	"strings"

	"trolley/pipeline/llm"
)

// finishReasons has the words of all providers, in lower case, since a gateway may pass on any of them.
var finishReasons = map[llm.Ending][]string{
	llm.Complete: {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete"},
	llm.CutOff: {
		"length", "max_tokens", "model_length", "model_context_window_exceeded", "continuation", "pause_turn", "compaction", "repetition",
	},
	llm.Refused: {
		"content_filter", "content_filtered", "refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii",
		"escalation", "model_armor", "language", "guardrail_intervened", "sensitive", "error_toxic",
	},
	llm.Invalid: {
		"schema_enforcement_failed", "malformed_response", "malformed_function_call", "other",
		"tool_calls", "tool_use", "function_call", "unexpected_tool_call",
	},
}

// EndingOf returns what a finish reason means. A reply with one that is not known
// counts as complete, and so is left to the parser, unless it is found to fill max_tokens.
func EndingOf(finish string) (ending llm.Ending, known bool) {
	for ending, reasons := range finishReasons {
		if slices.Contains(reasons, strings.ToLower(finish)) {
			return ending, true
		}
	}
	return llm.Complete, false
}
