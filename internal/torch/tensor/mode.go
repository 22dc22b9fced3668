package tensor

import "gradvet/internal/guard"

// modeChange is an assignment to grad mode or autocast on some paths.
type modeChange struct{ path, before, after guard.Guard }

// modeChanges lists the changes of one mode that have not been undone.
type modeChanges []modeChange

// assignMode returns a mode after an assignment on the current paths. One that undoes the latest gives back the very
// condition from before that: under a complex path, computing it would leave a vague remainder of the block's mode.
func (st *State) assignMode(changes *modeChanges, current, assigned guard.Guard) guard.Guard {
	const most = 16
	path := st.In.Paths
	if count := len(*changes); count > 0 {
		if latest := (*changes)[count-1]; latest.path == path && latest.after == current && st.In.Simplify(latest.before) == assigned {
			*changes = (*changes)[:count-1]
			return latest.before
		}
	}
	after := st.Assign(current, assigned)
	if after != current {
		*changes = append((*changes)[max(0, len(*changes)-most):], modeChange{path, current, after})
	}
	return after
}
