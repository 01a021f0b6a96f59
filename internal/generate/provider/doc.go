// Package provider holds what the providers in the folders below it share.
//
// It says what a provider or model takes and costs, where that must be known without a
// call. Its [Client] exchanges JSON with a server, sorts failures into those worth
// retrying and the rest, and keeps the key out of what it returns.
package provider
