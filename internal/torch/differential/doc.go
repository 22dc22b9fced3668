// Package differential has only tests. They put the same questions to real PyTorch and to gradvet's model of it,
// and need the build tag pytorch.
package differential
