// Package workspace knows where things are kept in a workspace, and how to read and
// change them safely. Paths are relative to its root and use forward slashes.
// [Outputs] says where a run's outputs go, and no other package builds those paths.
package workspace
