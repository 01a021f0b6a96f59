package provider

import (
	"regexp"
	"slices"
	"strconv"
)

// EnforcesSchemas reports whether a provider can hold a reply to a JSON schema.
func EnforcesSchemas(provider string) bool { return !hosts[provider].NoSchema }

// Concurrency returns how many calls a model gets at once, unless the user says otherwise.
func Concurrency(provider string) int {
	if provider == "ollama" {
		return 1 // it queues the rest, and loses its prompt cache between them
	}
	return 8
}

// IsSelfHosted reports whether users run the provider's server themselves, often with a small context.
func IsSelfHosted(provider string) bool { return hosts[provider].SelfHosted }

var (
	// The name may have a gateway's prefix, as in openai/gpt-5 or us.openai.gpt-5.
	currentGPT   = regexp.MustCompile(`(?:^|[/.])(?:gpt-[5-9]|o[1-9](?:$|-))`)
	gptNumber    = regexp.MustCompile(`^gpt-(\d)(?:\.(\d+))?(?:$|-)`) // one digit, since Azure's gpt-35 is 3.5
	sonnetNumber = regexp.MustCompile(`claude-sonnet-(\d+)(?:-(\d))?(?:$|[-@])`)
	geminiNumber = regexp.MustCompile(`gemini-(\d+)(?:\.(\d+))?(?:$|-)`)
)

// NeedsMaxCompletionTokens reports whether a model rejects max_tokens, wherever it is served.
func NeedsMaxCompletionTokens(model string) bool { return currentGPT.MatchString(model) }

// ChargesForCacheWrites reports whether a GPT model does, as they do from 5.6 on. The earlier ones reject the switches for it.
func ChargesForCacheWrites(model string) bool {
	return slices.Compare(releaseIn(gptNumber, model), []int{5, 6}) >= 0
}

// releaseIn returns the major and minor number in a model's name, or nil.
func releaseIn(pattern *regexp.Regexp, name string) []int {
	match := pattern.FindStringSubmatch(name)
	if match == nil {
		return nil
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2]) // none is 0
	return []int{major, minor}
}

// TakesThinkingBudget reports whether a Gemini model is older than thinking levels.
func TakesThinkingBudget(model string) bool {
	release := releaseIn(geminiNumber, model)
	return release != nil && release[0] < 3
}

// ThinksOnlyBetweenTools reports whether that is a Claude model's name for thinking off, as it is for Sonnet from 5.5 on.
func ThinksOnlyBetweenTools(model string) bool {
	return slices.Compare(releaseIn(sonnetNumber, model), []int{5, 5}) >= 0
}

// IgnoresTemperature reports whether a model accepts a temperature and does not use
// it, as Gemini does from 3.6 on. The names are the model's, and those that its server reported.
func IgnoresTemperature(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Compare(releaseIn(geminiNumber, name), []int{3, 6}) >= 0 })
}

// NamesVersions reports whether the version in a provider's replies can be asked for as a model.
func NamesVersions(provider string) bool { return !hosts[provider].FixedNames }
