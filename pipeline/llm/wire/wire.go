// Package wire exchanges JSON with a provider's server. It sorts failures into
// those worth retrying and the rest, and keeps the key out of what it returns.
package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

const (
	maxBody = 64 << 20
	// Local servers take placeholder keys such as "ollama", which a reply may
	// well contain. No real key is this short.
	shortestSecret = 12
)

// A Client talks to one server.
type Client struct {
	base   *url.URL
	secret string
	header http.Header
	http   *http.Client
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
	// Following a redirect would send the prompt to an address that nobody named.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base, secret, header, &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// Address returns the server's address without credentials, for messages.
func (c *Client) Address() string { return c.base.Scheme + "://" + c.base.Host + c.base.Path }

// Hostname returns the server's name.
func (c *Client) Hostname() string { return c.base.Hostname() }

// A StatusError is a response other than 200.
type StatusError struct {
	Code    int
	Message string // the server's explanation
	Body    string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s: %s", e.Code, http.StatusText(e.Code), e.Message)
}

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
		body = bytes.ReplaceAll(body, []byte(c.secret), []byte("[key]"))
	}
	if resp.StatusCode != http.StatusOK {
		return nil, statusFailure(resp, body)
	}
	if err := json.Unmarshal(body, response); err != nil {
		return nil, &llm.Transient{Err: fmt.Errorf("%s sent something other than the expected JSON: %s", c.Address(), Explanation(body))}
	}
	return body, nil
}

func (c *Client) transportFailure(err error) error {
	if withURL := new(url.Error); errors.As(err, &withURL) {
		err = withURL.Err // the URL may hold credentials
	}
	op, certificate := new(net.OpError), new(tls.CertificateVerificationError)
	switch {
	case errors.As(err, &certificate):
		return fmt.Errorf("cannot trust %s: %w", c.Address(), err)
	case errors.As(err, &op) && op.Op == "dial":
		return &llm.Transient{Unreachable: true, Err: fmt.Errorf("cannot reach %s (%w)", c.Address(), op.Err)}
	case errors.Is(err, context.DeadlineExceeded):
		return &llm.Transient{Err: fmt.Errorf("%s did not answer in time; a slow model needs a higher limits.timeout_seconds", c.Address())}
	}
	return &llm.Transient{Err: fmt.Errorf("the connection to %s failed: %w", c.Address(), err)}
}

func statusFailure(resp *http.Response, body []byte) error {
	err := &StatusError{resp.StatusCode, Explanation(body), string(body)}
	switch code := resp.StatusCode; {
	case code == http.StatusRequestTimeout, code == http.StatusConflict, code == http.StatusTooManyRequests, code >= 500:
		return &llm.Transient{Err: err, After: retryAfter(resp.Header)}
	}
	return err
}

func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return wait
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	return 0
}

// Explanation returns the message in an error body, quoted and on one line.
func Explanation(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var plain struct{ Error string }
	text := string(body)
	if json.Unmarshal(body, &nested) == nil && nested.Error.Message != "" {
		text = nested.Error.Message
	} else if json.Unmarshal(body, &plain) == nil && plain.Error != "" {
		text = plain.Error
	}
	return strconv.Quote(words.Clip(strings.Join(strings.Fields(text), " "), 300))
}
