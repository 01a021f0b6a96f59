// Package wire exchanges JSON with a provider's server. It sorts failures into
// those worth retrying and the rest, and keeps the key out of what it returns.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"trolley/pipeline/llm"
)

const (
	maxBody = 64 << 20
	// Local servers take placeholder keys such as "ollama", which a reply may
	// well contain. No real key is this short.
	shortestSecret = 12
)

// A Client talks to one server.
type Client struct {
	base    *url.URL
	secret  string
	header  http.Header
	http    *http.Client
	service Service // for remedies
}

// New returns a client that sends header with each request, and blanks secret
// wherever the server repeats it.
func New(baseURL string, header http.Header, secret string) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(baseURL, "/"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the server's address must be a URL that starts with http:// or https://")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 4096
	transport.WriteBufferSize = 16 << 10 // most requests then take one write
	// Following a redirect would send the prompt to an address that nobody named.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base: base, secret: secret, header: header, http: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// Address returns the server's address without credentials, for messages.
func (c *Client) Address() string { return c.base.Scheme + "://" + c.base.Host + c.base.Path }

// Hostname returns the server's name.
func (c *Client) Hostname() string { return c.base.Hostname() }

// Call posts request to path, or gets path if request is nil, decodes the
// answer into response, and returns it whole.
func (c *Client) Call(ctx context.Context, path string, request, response any) (json.RawMessage, error) {
	method, payload := http.MethodGet, []byte(nil)
	if request != nil {
		var err error
		if payload, err = json.Marshal(request); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, c.base.JoinPath(path).String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	for name, values := range c.header {
		req.Header[name] = values
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.transportFailure(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	if err != nil {
		return nil, c.transportFailure(err)
	}
	body = bytes.ToValidUTF8(body, []byte("\ufffd"))
	if len(c.secret) >= shortestSecret || c.secret != "" && resp.StatusCode == http.StatusUnauthorized {
		body = c.blank(body)
	}
	if resp.StatusCode != http.StatusOK {
		return nil, statusFailure(resp.StatusCode, resp.Header, body)
	}
	if err := json.Unmarshal(body, response); err != nil {
		return nil, &llm.Transient{Err: fmt.Errorf("%s sent something other than the expected JSON: %s", c.Address(), Explanation(body))}
	}
	return body, nil
}

// blank hides the key, also where a server has escaped its slashes.
func (c *Client) blank(text []byte) []byte {
	for _, form := range []string{c.secret, strings.ReplaceAll(c.secret, "/", `\/`)} {
		text = bytes.ReplaceAll(text, []byte(form), []byte("[key]"))
	}
	return text
}
