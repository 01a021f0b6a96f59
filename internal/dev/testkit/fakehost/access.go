package fakehost

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// Token is what Google's login hands out, for Vertex.
const Token = "token-of-the-fake-login"

// LoginRoute is where a server hands out the Token.
const LoginRoute = "/token"

// variables has the names for the address and the key, where they are not PROVIDER_BASE_URL and PROVIDER_API_KEY.
var variables = map[string][2]string{
	"azure":   {"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"},
	"foundry": {"ANTHROPIC_FOUNDRY_BASE_URL", "ANTHROPIC_FOUNDRY_API_KEY"},
	"bedrock": {"ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "AWS_BEARER_TOKEN_BEDROCK"},
}

// keyHeaders has those that take the key, where it is no bearer token.
var keyHeaders = map[string]string{"azure": "Api-Key", "anthropic": "X-Api-Key", "foundry": "X-Api-Key", "gemini": "X-Goog-Api-Key"}

// environment points trolley at a server. It may write a file to the folder.
func environment(provider, address, folder string) []string {
	if provider == "vertex" {
		return []string{
			"VERTEX_BASE_URL=" + address + "/v1/projects/p/locations/global",
			"GOOGLE_APPLICATION_CREDENTIALS=" + WriteCredentials(folder, address+LoginRoute),
		}
	}
	names, unusual := variables[provider]
	if prefix := strings.ToUpper(provider); !unusual {
		names = [2]string{prefix + "_BASE_URL", prefix + "_API_KEY"}
	}
	return []string{names[0] + "=" + address, names[1] + "=" + Key}
}

// WriteCredentials returns a new file of Google's default credentials, whose tokens come from an address.
// While GOOGLE_APPLICATION_CREDENTIALS names it, oauth2 looks nowhere else.
func WriteCredentials(folder, tokenAddress string) (file string) {
	file = filepath.Join(folder, "credentials.json")
	text := fmt.Appendf(nil, `{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"r","token_uri":%q}`, tokenAddress)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		panic(err)
	}
	return file
}

// GrantToken answers a request for a token.
func GrantToken(w http.ResponseWriter, token string, seconds int) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":%d}`, token, seconds)
}

func (s *Server) admits(r *http.Request) bool {
	if user, password, _ := r.BasicAuth(); s.Password != "" && user+":"+password != s.Password && r.URL.Query().Get("key") != s.Password {
		return false
	}
	if header := keyHeaders[s.provider]; header != "" {
		return r.Header.Get(header) == Key
	} else if s.provider == "vertex" {
		return r.Header.Get("Authorization") == "Bearer "+Token
	}
	return r.Header.Get("Authorization") == "Bearer "+Key
}
