package syntax

type scopeKind uint8

const (
	moduleScope scopeKind = iota
	functionScope
	classScope
	// temporaryScope holds the variables of a comprehension, or the subject of a match.
	temporaryScope
)

// These stand in place of a slot for the names of global and nonlocal statements.
const (
	declaredGlobal   = -1
	declaredNonlocal = -2
)

type scope struct {
	kind   scopeKind
	parent *scope
	frame  *frame
	// slots of a temporaryScope count from the end of the frame's locals.
	slots map[string]int32
}

type frame struct {
	locals, temporaries int32
	depth               int
	isGenerator         bool
}

// use is a name that waits for all of its scope's bindings to be known.
type use struct {
	name  *Name
	scope *scope
}

// scopes tracks where the code that is being lowered stands.
type scopes struct {
	scope *scope
	uses  []use
}

func (s *scopes) enter(kind scopeKind) {
	s.scope = &scope{kind: kind, parent: s.scope, frame: s.scope.frame}
}

func (s *scopes) leave() { s.scope = s.scope.parent }

func (s *scopes) enterFrame(kind scopeKind) {
	inner := &scope{kind: kind, parent: s.scope, frame: &frame{}}
	if s.scope != nil {
		inner.frame.depth = s.scope.frame.depth + 1
	}
	s.scope = inner
}

func (s *scopes) enterFunction(f *Function) {
	s.enterFrame(functionScope)
	for i, param := range f.Params {
		s.scope.set(param.Name, int32(i))
	}
	s.scope.frame.locals = int32(len(f.Params))
}

func (s *scopes) leaveFrame(body []Stmt) Code {
	frame := s.scope.frame
	s.leave()
	return Code{Body: body, Slots: int(frame.locals + frame.temporaries), IsGenerator: frame.isGenerator}
}

// read makes a Name in the current scope.
func (s *scopes) read(at Range, id string) *Name { return s.nameIn(s.scope, at, id) }

// bind makes a Name that is assigned to in the current scope.
func (s *scopes) bind(at Range, id string) *Name {
	s.scope.bind(id)
	return s.read(at, id)
}

func (s *scopes) nameIn(scope *scope, at Range, id string) *Name {
	name := &Name{Range: at, ID: id}
	if scope.kind != moduleScope {
		s.uses = append(s.uses, use{name, scope})
	}
	return name
}

func (s *scopes) resolveNames() {
	for _, u := range s.uses {
		u.resolve()
	}
}

func (s *scope) set(id string, slot int32) {
	if s.slots == nil {
		s.slots = map[string]int32{}
	}
	s.slots[id] = slot
}

func (s *scope) bind(id string) {
	if _, known := s.slots[id]; known {
		return
	}
	switch s.kind {
	case functionScope:
		s.set(id, s.frame.locals)
		s.frame.locals++
	case temporaryScope:
		s.set(id, s.frame.temporaries)
		s.frame.temporaries++
	case classScope:
		s.set(id, 0)
	case moduleScope:
	}
}

// outsideComprehensions returns the scope in which a walrus binds.
func (s *scope) outsideComprehensions() *scope {
	for s.kind == temporaryScope {
		s = s.parent
	}
	return s
}

func (u use) resolve() {
	for s := u.scope; s != nil; s = s.parent {
		slot, known := s.slots[u.name.ID]
		switch {
		case !known || slot == declaredNonlocal || s.kind == classScope && s != u.scope:
			continue
		case slot == declaredGlobal:
		case s.kind == classScope:
			u.name.Scope = InClass
		default:
			if s.kind == temporaryScope {
				slot += s.frame.locals
			}
			u.name.Scope, u.name.Slot, u.name.Depth = Local, slot, uint8(u.scope.frame.depth-s.frame.depth)
		}
		return
	}
}
