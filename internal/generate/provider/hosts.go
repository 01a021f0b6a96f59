package provider

import "strings"

// A Protocol names the client that speaks to a provider.
type Protocol string

// The protocols. Each has a package in a folder below this one.
const (
	OpenAI    Protocol = "openai"
	Anthropic Protocol = "anthropic"
	Gemini    Protocol = "gemini"
	Ollama    Protocol = "ollama"
)

// A Host is what must be known of a provider before any call.
type Host struct {
	Protocol Protocol
	Service

	NoSeed   bool
	NoSchema bool // it cannot hold a reply to a JSON schema
	// TakesThinkingOff says that all its models accept that switch, even those that never think.
	TakesThinkingOff bool
	Batches, Flex    bool
	// FixedNames says that the version in a reply cannot be asked for as a model.
	FixedNames bool
	// OnVertex says that a model is addressed by its publisher, below a project.
	OnVertex bool
}

// usual returns a service whose variables are PREFIX_BASE_URL and PREFIX_API_KEY.
func usual(prefix, address string) Service {
	return Service{URL: address, URLEnv: prefix + "_BASE_URL", KeyEnv: prefix + "_API_KEY"}
}

func (s Service) withKeyIn(header string) Service {
	s.KeyHeader = header
	return s
}

var hosts = map[string]Host{
	"openai":    {Protocol: OpenAI, Service: usual("OPENAI", "https://api.openai.com/v1"), Batches: true, Flex: true},
	"anthropic": {Protocol: Anthropic, Service: usual("ANTHROPIC", "https://api.anthropic.com").withKeyIn("X-Api-Key"), NoSeed: true, Batches: true},
	"gemini": {
		Protocol: Gemini, Service: usual("GEMINI", "https://generativelanguage.googleapis.com").withKeyIn("X-Goog-Api-Key"),
		Batches: true, Flex: true,
	},

	"openrouter": {Protocol: OpenAI, Service: usual("OPENROUTER", "https://openrouter.ai/api/v1")},
	"deepseek":   {Protocol: OpenAI, Service: usual("DEEPSEEK", "https://api.deepseek.com"), NoSeed: true, NoSchema: true, TakesThinkingOff: true},
	"xai":        {Protocol: OpenAI, Service: usual("XAI", "https://api.x.ai/v1")},
	"mistral":    {Protocol: OpenAI, Service: usual("MISTRAL", "https://api.mistral.ai/v1")},
	"together":   {Protocol: OpenAI, Service: usual("TOGETHER", "https://api.together.ai/v1")},
	"groq":       {Protocol: OpenAI, Service: usual("GROQ", "https://api.groq.com/openai/v1")},
	"fireworks":  {Protocol: OpenAI, Service: usual("FIREWORKS", "https://api.fireworks.ai/inference/v1")},

	"azure": {
		Protocol: OpenAI, Batches: true, FixedNames: true,
		Service: Service{URLEnv: "AZURE_OPENAI_ENDPOINT", KeyEnv: "AZURE_OPENAI_API_KEY", KeyHeader: "Api-Key"},
	},
	"foundry": {
		Protocol: Anthropic, NoSeed: true, FixedNames: true,
		Service: usual("ANTHROPIC_FOUNDRY", "https://$ANTHROPIC_FOUNDRY_RESOURCE.services.ai.azure.com/anthropic").withKeyIn("X-Api-Key"),
	},
	"bedrock": {
		Protocol: Anthropic, NoSeed: true, NoSchema: true, FixedNames: true,
		Service: Service{URL: "https://bedrock-mantle.$AWS_REGION.api.aws/anthropic", URLEnv: "ANTHROPIC_BEDROCK_MANTLE_BASE_URL", KeyEnv: "AWS_BEARER_TOKEN_BEDROCK"},
	},
	"vertex":       {Protocol: Gemini, Service: vertex, OnVertex: true, FixedNames: true},
	claudeOnVertex: {Protocol: Anthropic, Service: vertex, OnVertex: true, NoSeed: true, FixedNames: true},

	"ollama": {Protocol: Ollama, Service: Service{SelfHosted: true}, TakesThinkingOff: true, FixedNames: true},
	"vllm": {
		Protocol: OpenAI, TakesThinkingOff: true, FixedNames: true,
		Service: Service{URL: "http://127.0.0.1:8000/v1", URLEnv: "VLLM_BASE_URL", KeyEnv: "VLLM_API_KEY", SelfHosted: true},
	},
	"llamacpp": {
		Protocol: OpenAI, TakesThinkingOff: true, FixedNames: true,
		Service: Service{
			URL: "http://127.0.0.1:8080/v1", URLEnv: "LLAMACPP_BASE_URL", KeyEnv: "LLAMA_API_KEY", SelfHosted: true,
			IfUnreachable: "llama.cpp is moving its default port from 8080 to 9931",
		},
	},
}

const claudeOnVertex = "vertex/claude"

// HostOf returns the row for a provider's model. For sim, or an unknown provider, it is empty.
func HostOf(provider, model string) Host {
	if provider == "vertex" && strings.HasPrefix(model, "claude") {
		return hosts[claudeOnVertex]
	}
	return hosts[provider]
}
