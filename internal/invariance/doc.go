// Package invariance tests that findings survive rewrites that keep a program's meaning. It has only tests.
package invariance
