package engine

import (
	"slices"
	"strings"

	"gradvet/internal/project"
	"gradvet/internal/python/syntax"
)

// backwardsIn finds a file's backward calls, by the outermost function that holds them; nil is the top level.
func backwardsIn(file *project.File) map[*syntax.Function][]*syntax.Call {
	if !traitsOf(file).backward {
		return nil
	}
	return project.Memo(file, "backwards", func(file *project.File) map[*syntax.Function][]*syntax.Call {
		module, err := file.Parse()
		if err != nil {
			return nil
		}
		found := map[*syntax.Function][]*syntax.Call{}
		search := func(holder *syntax.Function, body []syntax.Stmt) {
			for _, statement := range body {
				syntax.Inspect(statement, func(node syntax.Node) bool {
					if call, ok := node.(*syntax.Call); ok && isBackward(file, call) {
						found[holder] = append(found[holder], call)
					}
					if deferred, ok := node.(*syntax.Deferred); ok {
						return containsAny(deferred.In(file.File).Text(), backwardCalls)
					}
					_, defines := node.(*syntax.FunctionDef)
					return !defines || holder != nil
				})
			}
		}
		search(nil, module.Body)
		for _, function := range module.Functions {
			if containsAny(bodyText(file, function), backwardCalls) {
				search(function, function.Code().Body)
			}
		}
		return found
	})
}

func isBackward(file *project.File, call *syntax.Call) bool {
	callee, ok := call.Callee.(*syntax.Attribute)
	return ok && (callee.Name == "backward" || callee.Name == "manual_backward" || strings.HasSuffix(callee.In(file.File).Text(), "autograd.grad"))
}

func (s *session) coverage() (backwards []Backward) {
	for _, file := range s.index.Files {
		start := len(backwards)
		for function, calls := range backwardsIn(file) {
			for _, call := range calls {
				backwards = append(backwards, Backward{At: call.In(file.File), Obstacle: s.obstacle(file, function, call)})
			}
		}
		slices.SortFunc(backwards[start:], func(a, b Backward) int { return a.At.Start - b.At.Start })
	}
	return backwards
}

func (s *session) obstacle(file *project.File, function *syntax.Function, call *syntax.Call) string {
	switch known, reached := s.reached[call]; {
	case known:
		return ""
	case reached:
		return "reached, but the loss comes from code that could not be followed"
	}
	for _, r := range s.roots {
		if o := s.outcomes[r]; o.cutShort != nil && (o.entered[function] || function == nil && r.file == file) {
			return "not reached: " + o.cutShort.Error()
		}
	}
	if function != nil && !s.entered[function] {
		return "not reached: no call of `" + function.Name + "` could be followed"
	}
	return "not reached: no explored setting leads here, or what it is called on is not a known tensor"
}
