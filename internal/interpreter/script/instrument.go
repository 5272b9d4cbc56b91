package script

import (
	"fmt"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// maxSyntaxDepth bounds the compiler's time, which grows with the square of the depth.
const maxSyntaxDepth = 200

type nestingError struct{ line int }

func (*nestingError) Error() string {
	return fmt.Sprintf("blocks and expressions nest more than %d deep", maxSyntaxDepth)
}

// instrument rewrites a script so that all that allocates passes through a
// guard, since the runtime itself keeps no account of memory.
func instrument(statements []ast.Stmt) ([]ast.Stmt, error) {
	var r rewriter
	statements = r.block(statements)
	return statements, r.err
}

// dropArgTables stops the runtime from giving functions Lua 5.0's table of
// arguments, which would pass no guard.
func dropArgTables(proto *lua.FunctionProto) {
	proto.IsVarArg &^= lua.VarArgNeedsArg
	for _, inner := range proto.FunctionPrototypes {
		dropArgTables(inner)
	}
}

type rewriter struct {
	depth int
	err   error
}

// enter goes one level down, and reports whether that is within the limit.
func (r *rewriter) enter(node ast.PositionHolder) bool {
	r.depth++
	if r.depth > maxSyntaxDepth && r.err == nil {
		r.err = &nestingError{node.Line()}
	}
	return r.err == nil
}

func (r *rewriter) leave() { r.depth-- }

func (r *rewriter) block(statements []ast.Stmt) []ast.Stmt {
	out := make([]ast.Stmt, 0, len(statements))
	for _, s := range statements {
		out = append(out, s)
		if defined := r.statement(s); defined != nil {
			out = append(out, at(s.Line(), &ast.FuncCallStmt{Expr: guard(closureGuard, s.Line(), defined)}))
		}
	}
	return out
}

// statement rewrites s in place. If s defines a function, which cannot be
// wrapped where it stands, it returns the function's name.
func (r *rewriter) statement(s ast.Stmt) (defined ast.Expr) {
	defer r.leave()
	if !r.enter(s) {
		return nil
	}
	switch s := s.(type) {
	case *ast.AssignStmt:
		r.each(s.Lhs)
		r.each(s.Rhs)
	case *ast.LocalAssignStmt:
		return r.local(s)
	case *ast.FuncDefStmt:
		r.function(s.Func)
		if s.Name.Func != nil {
			return s.Name.Func
		}
		shadow(s.Func, "self")
		return at(s.Line(), &ast.AttrGetExpr{Object: s.Name.Receiver, Key: at(s.Line(), &ast.StringExpr{Value: s.Name.Method})})
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.DoBlockStmt:
		s.Stmts = r.block(s.Stmts)
	case *ast.WhileStmt:
		s.Condition, s.Stmts = r.expression(s.Condition), r.block(s.Stmts)
	case *ast.RepeatStmt:
		s.Condition, s.Stmts = r.expression(s.Condition), r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition, s.Then, s.Else = r.expression(s.Condition), r.block(s.Then), r.block(s.Else)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step, s.Stmts = r.expression(s.Init), r.expression(s.Limit), r.expression(s.Step), r.block(s.Stmts)
	case *ast.GenericForStmt:
		r.each(s.Exprs)
		s.Stmts = r.block(s.Stmts)
	case *ast.ReturnStmt:
		r.each(s.Exprs)
		line := at(s.Line(), &ast.NumberExpr{Value: strconv.Itoa(s.Line())})
		call := guard(returnGuard, s.Line(), append([]ast.Expr{line}, s.Exprs...)...)
		call.AdjustRet = false
		s.Exprs = []ast.Expr{call}
	}
	return nil
}

func (r *rewriter) local(s *ast.LocalAssignStmt) (defined ast.Expr) {
	if len(s.Names) == 1 && len(s.Exprs) == 1 {
		if f, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
			r.function(f)
			return at(s.Line(), &ast.IdentExpr{Value: s.Names[0]})
		}
	}
	r.each(s.Exprs)
	return nil
}

// function rewrites a function's body, and makes the return at its end explicit.
func (r *rewriter) function(f *ast.FunctionExpr) {
	returns := false
	if len(f.Stmts) > 0 {
		_, returns = f.Stmts[len(f.Stmts)-1].(*ast.ReturnStmt)
	}
	if !returns {
		// In a block of its own, the body may still end with a label.
		f.Stmts = []ast.Stmt{at(f.Line(), &ast.DoBlockStmt{Stmts: f.Stmts}), at(f.LastLine(), &ast.ReturnStmt{})}
	}
	f.Stmts = r.block(f.Stmts)
	if names := f.ParList.Names; len(names) > 0 {
		shadow(f, names[len(names)-1])
	}
}

// shadow copies a parameter into a local of its name. When a call, such as a
// guard's, is assigned to the last parameter, the compiler overwrites that
// parameter and the locals after it before it has read the call's arguments.
func shadow(f *ast.FunctionExpr, parameter string) {
	local := &ast.LocalAssignStmt{Names: []string{parameter}, Exprs: []ast.Expr{at(f.Line(), &ast.IdentExpr{Value: parameter})}}
	f.Stmts = append([]ast.Stmt{at(f.Line(), local)}, f.Stmts...)
}

func (r *rewriter) each(list []ast.Expr) {
	for i, e := range list {
		list[i] = r.expression(e)
	}
}

func (r *rewriter) expression(e ast.Expr) ast.Expr {
	if e == nil {
		return nil
	}
	defer r.leave()
	if !r.enter(e) {
		return e
	}
	switch e := e.(type) {
	case *ast.StringConcatOpExpr:
		return r.concatenation(e)
	case *ast.TableExpr:
		return r.table(e)
	case *ast.FunctionExpr:
		r.function(e)
		return guard(closureGuard, e.Line(), e)
	case *ast.FuncCallExpr:
		e.Func, e.Receiver = r.expression(e.Func), r.expression(e.Receiver)
		r.each(e.Args)
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.expression(e.Object), r.expression(e.Key)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.ArithmeticOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.UnaryLenOpExpr:
		e.Expr = r.expression(e.Expr)
	}
	return e
}

// concatenation makes one call of a whole chain such as a .. b .. c.
func (r *rewriter) concatenation(e *ast.StringConcatOpExpr) ast.Expr {
	var parts []ast.Expr
	var rest ast.Expr = e
	for link, ok := e, true; ok; link, ok = rest.(*ast.StringConcatOpExpr) {
		parts, rest = append(parts, link.Lhs), link.Rhs
	}
	parts = append(parts, single(rest))
	r.each(parts)
	return guard(concatGuard, e.Line(), parts...)
}

func (r *rewriter) table(e *ast.TableExpr) ast.Expr {
	for i, field := range e.Fields {
		field.Value = r.expression(field.Value)
		switch field.Key.(type) {
		case nil:
			if i == len(e.Fields)-1 && spreads(field.Value) {
				call := guard(spreadGuard, e.Line(), field.Value)
				call.AdjustRet = false
				field.Value = call
			}
		case *ast.StringExpr:
		default:
			field.Key = guard(keyGuard, field.Key.Line(), r.expression(single(field.Key)))
		}
	}
	return guard(tableGuard, e.Line(), e, at(e.Line(), &ast.NumberExpr{Value: strconv.Itoa(len(e.Fields))}))
}

// spreads reports whether an expression gives any number of values when it ends a list.
func spreads(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// single keeps an operand to one value when it becomes a call's last argument.
func single(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return e
}

func guard(name string, line int, args ...ast.Expr) *ast.FuncCallExpr {
	return at(line, &ast.FuncCallExpr{Func: at(line, &ast.IdentExpr{Value: name}), Args: args, AdjustRet: true})
}

func at[N ast.PositionHolder](line int, node N) N {
	node.SetLine(line)
	node.SetLastLine(line)
	return node
}
