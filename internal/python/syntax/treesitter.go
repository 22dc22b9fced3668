package syntax

/*
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"errors"
	"sync"
	"time"
	"unsafe"

	_ "github.com/smacker/go-tree-sitter/python" // links the runtime and the grammar that shim.c calls
)

var errTimeout = errors.New("parsing took too long")

// symbolKinds prepares tree-sitter, and translates its symbols.
var symbolKinds = sync.OnceValue(func() []kind {
	C.shim_init()
	kinds := make([]kind, C.shim_symbol_count())
	for symbol := range kinds {
		kinds[symbol] = kindsByName[C.GoString(C.shim_symbol_name(C.uint16_t(symbol)))]
	}
	return kinds
})

// runTreeSitter returns the named nodes of a text that is not empty, or nil if it has a syntax error.
func runTreeSitter(text []byte, deadline time.Time) (node, error) {
	kinds := symbolKinds()
	timeout := time.Until(deadline).Microseconds()
	if timeout <= 0 {
		return nil, errTimeout
	}
	result := C.shim_parse((*C.char)(unsafe.Pointer(&text[0])), C.uint32_t(len(text)), C.uint64_t(timeout))
	switch result.status {
	case C.SHIM_TIMEOUT:
		return nil, errTimeout
	case C.SHIM_SYNTAX_ERROR:
		return nil, nil
	}
	defer C.free(unsafe.Pointer(result.nodes))
	root := make(node, result.count)
	for i, n := range unsafe.Slice(result.nodes, result.count) {
		root[i] = cell{int32(n.start), int32(n.end), int32(n.size), kinds[n.symbol]}
	}
	return root, nil
}
