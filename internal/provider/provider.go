// Package provider says what a provider or model takes, where that must be known without a call.
package provider

import "slices"

// TakesSeed reports whether a provider's protocol has a seed.
func TakesSeed(provider string) bool { return provider != "anthropic" && provider != "deepseek" }

// AlwaysTakesThinkingOff reports whether all of a provider's models accept that switch, even those that never think.
func AlwaysTakesThinkingOff(provider string) bool {
	return slices.Contains([]string{"ollama", "vllm", "llamacpp", "deepseek"}, provider)
}

// Concurrency returns how many calls a model gets at once, unless the user says otherwise.
func Concurrency(provider string) int {
	if provider == "ollama" {
		return 1 // it queues the rest, and loses its prompt cache between them
	}
	return 8
}
