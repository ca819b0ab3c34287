#include <clang/AST/Attr.h>
#include <clang/AST/Stmt.h>

#include "translator/frontend/ast/function_lowering.h"
#include "translator/frontend/control_flow.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/switch_flow.h"
#include "translator/frontend/wide_integers.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {

using llvm::dyn_cast;
using Kind = Flow::Kind;

// Builds the flow tree of a function body or a statement expression.
class StatementLowering {
 public:
  StatementLowering(FunctionLowering& function, const Place& result, clang::QualType resultType)
      : f_(function), result_(result), resultType_(resultType) {}

  void lowerFunctionBody(const clang::Stmt& body) {
    return_ = kRoot;
    emit(flowsOf(&body));
  }

  void lowerExpressionBody(const clang::CompoundStmt& body) {
    Flows flows;
    for (const clang::Stmt* statement : body.body()) {
      const auto* last = statement == body.body_back() ? dyn_cast<clang::Expr>(statement) : nullptr;
      if (last != nullptr && !resultType_->isVoidType()) {
        addResult(*last, flows);
      } else {
        add(statement, flows);
      }
    }
    emit(std::move(flows));
  }

 private:
  static constexpr Target kNone = 0;
  static constexpr Target kRoot = 1;

  struct Label {
    Target target = kNone;
    bool isPlaced = false;
    clang::SourceLocation use;
  };

  void emit(Flows flows) {
    clang::SourceLocation lastJump;
    for (const auto& [declaration, label] : labels_) {
      if (!label.isPlaced) throw leavesExpression(label.use);
      lastJump = std::max(lastJump, label.use);
    }
    try {
      emitFlow(f_.b_, {.kind = Kind::Block, .first = std::move(flows), .target = kRoot, .flagName = "returned"});
    } catch (const ir::CompileError& error) {
      throw Unsupported{error.what(), lastJump};
    }
  }

  static Unsupported leavesExpression(clang::SourceLocation where) {
    return {"jumping out of a statement expression is not supported", where};
  }

  ir::Location locate(const clang::Stmt& statement) {
    const auto* expr = dyn_cast<clang::Expr>(&statement);
    return f_.program_.locate(expr != nullptr ? expr->getExprLoc() : statement.getBeginLoc());
  }

  Flows flowsOf(const clang::Stmt* statement) {
    Flows flows;
    add(statement, flows);
    return flows;
  }

  void add(const clang::Stmt* statement, Flows& flows, ir::Unrolling unrolling = ir::Unrolling::IfItPays) {
    statement = addLabels(statement, flows);
    if (statement == nullptr || llvm::isa<clang::NullStmt>(statement)) return;
    const unsigned level = llvm::isa<clang::CompoundStmt>(statement) ? 0 : 1;
    if ((depth_ += level) > kMaxStatementDepth) {
      throw Unsupported{"statements are nested more than " + std::to_string(kMaxStatementDepth) + " deep",
                        statement->getBeginLoc()};
    }
    addUnlabelled(*statement, flows, unrolling);
    depth_ -= level;
  }

  void addUnlabelled(const clang::Stmt& statement, Flows& flows, ir::Unrolling unrolling) {
    if (const auto* expr = dyn_cast<clang::Expr>(&statement)) {
      flows.push_back({.location = locate(statement), .code = [this, expr] { f_.discard(*expr); }});
    } else if (const auto* compound = dyn_cast<clang::CompoundStmt>(&statement)) {
      for (const clang::Stmt* child : compound->body()) add(child, flows);
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) addVariable(*variable, flows);
      }
    } else if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
      addIf(*branch, flows);
    } else if (const auto* forLoop = dyn_cast<clang::ForStmt>(&statement)) {
      add(forLoop->getInit(), flows);
      addLoop({statement, forLoop->getCond(), forLoop->getBody(), forLoop->getInc(), nullptr, unrolling}, flows);
    } else if (const auto* whileLoop = dyn_cast<clang::WhileStmt>(&statement)) {
      addLoop({statement, whileLoop->getCond(), whileLoop->getBody(), nullptr, nullptr, unrolling}, flows);
    } else if (const auto* doLoop = dyn_cast<clang::DoStmt>(&statement)) {
      addLoop({statement, nullptr, doLoop->getBody(), nullptr, doLoop->getCond(), unrolling}, flows);
    } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
      addSwitch(*choice, flows);
    } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(&statement)) {
      if (exit->getRetValue() != nullptr) addResult(*exit->getRetValue(), flows);
      addJump(statement, return_, flows);
    } else if (llvm::isa<clang::BreakStmt>(statement)) {
      addJump(statement, break_, flows);
    } else if (llvm::isa<clang::ContinueStmt>(statement)) {
      addJump(statement, continue_, flows);
    } else if (const auto* jump = dyn_cast<clang::GotoStmt>(&statement)) {
      Label& label = labelFor(jump->getLabel());
      label.use = jump->getGotoLoc();
      addJump(statement, label.target, flows);
    } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(&statement)) {
      add(attributed->getSubStmt(), flows, unrollingOf(*attributed));
    } else {
      const char* what = llvm::isa<clang::AsmStmt>(statement) ? "inline assembly" : "this kind of statement";
      throw Unsupported{std::string(what) + " is not supported", statement.getBeginLoc()};
    }
  }

  Label& labelFor(const clang::LabelDecl* declaration) {
    Label& label = labels_[declaration];
    if (label.target == kNone) label.target = nextTarget_++;
    return label;
  }

  // Returns the statement behind the labels.
  const clang::Stmt* addLabels(const clang::Stmt* statement, Flows& flows) {
    const auto place = [&](Target target) {
      flows.push_back({.kind = Kind::Label, .location = locate(*statement), .target = target});
      ++labelCount_;
    };
    while (statement != nullptr) {
      if (const auto* named = dyn_cast<clang::LabelStmt>(statement)) {
        Label& label = labelFor(named->getDecl());
        label.isPlaced = true;
        if (named->getDecl()->isUsed(false)) place(label.target);
        statement = named->getSubStmt();
      } else if (const auto* entry = dyn_cast<clang::SwitchCase>(statement)) {
        if (cases_ == nullptr) throw leavesExpression(entry->getBeginLoc());
        cases_->push_back(caseFor(*entry));
        place(cases_->back().label);
        statement = entry->getSubStmt();
      } else {
        break;
      }
    }
    return statement;
  }

  SwitchCase caseFor(const clang::SwitchCase& entry) {
    const auto* values = dyn_cast<clang::CaseStmt>(&entry);
    if (values == nullptr) return {.label = nextTarget_++, .isDefault = true};
    const auto bound = [&](const clang::Expr* expr) {
      return expr->EvaluateKnownConstInt(f_.program_.context).extOrTrunc(64).getSExtValue();
    };
    const int64_t low = bound(values->getLHS());
    return {.label = nextTarget_++, .low = low, .high = values->getRHS() != nullptr ? bound(values->getRHS()) : low};
  }

  void addJump(const clang::Stmt& statement, Target target, Flows& flows) {
    if (target == kNone) throw leavesExpression(statement.getBeginLoc());
    flows.push_back({.kind = Kind::Jump, .location = locate(statement), .target = target});
  }

  void addResult(const clang::Expr& expr, Flows& flows) {
    if (resultType_->isVoidType()) return add(&expr, flows);
    flows.push_back({.location = locate(expr), .code = [this, &expr] { f_.initialize(result_, resultType_, expr); }});
  }

  void addVariable(const clang::VarDecl& variable, Flows& flows) {
    const clang::QualType type = variable.getType();
    const auto space = locatingErrors(variable.getLocation(), [&] { return Types::spaceOf(type); });
    if (!variable.hasLocalStorage() || space != ir::Space::Private) return;
    const ir::Location location = f_.program_.locate(variable.getLocation());
    flows.push_back({.kind = Kind::Declare, .location = location, .code = [this, &variable] { f_.declare(variable); }});
    if (!variable.hasInit()) return;
    flows.push_back({.location = location, .code = [this, &variable] {
                       locatingErrors(variable.getLocation(), [&] {
                         f_.initialize(f_.variable(variable), variable.getType(), *variable.getInit());
                       });
                     }});
  }

  std::optional<bool> knownTruth(const clang::Expr* condition) const {
    if (condition == nullptr) return true;
    const auto bits = condition->getType()->isIntegerType() ? f_.program_.evaluate(*condition) : std::nullopt;
    return bits ? std::optional((*bits)[0] != 0) : std::nullopt;
  }

  Flow test(const clang::Expr& condition) {
    return {.kind = Kind::If, .location = locate(condition), .value = [this, &condition] {
              return f_.condition(condition);
            }};
  }

  void addIf(const clang::IfStmt& statement, Flows& flows) {
    const unsigned labelsBefore = labelCount_;
    Flow branch = test(*statement.getCond());
    branch.location = locate(statement);
    branch.first = flowsOf(statement.getThen());
    branch.second = flowsOf(statement.getElse());
    if (const auto truth = knownTruth(statement.getCond()); truth && labelCount_ == labelsBefore) {
      std::ranges::move(*truth ? branch.first : branch.second, std::back_inserter(flows));
    } else {
      flows.push_back(std::move(branch));
    }
  }

  struct LoopParts {
    const clang::Stmt& statement;
    const clang::Expr* testBefore;
    const clang::Stmt* body;
    const clang::Expr* step;
    const clang::Expr* testAfter;
    ir::Unrolling unrolling;
  };

  void addLoop(const LoopParts& parts, Flows& flows) {
    Flow loop{
        .kind = Kind::Loop, .location = locate(parts.statement), .unrolling = parts.unrolling, .flagName = "broke"};
    loop.target = nextTarget_++;
    const bool runsOnce = knownTruth(parts.testAfter) == false;
    loop.latch = runsOnce ? loop.target : nextTarget_++;
    const auto addTest = [&](const clang::Expr* condition, Flows& to) {
      if (knownTruth(condition) == true) return;
      to.push_back(test(*condition));
      addJump(*condition, loop.target, to.back().second);
    };
    addTest(parts.testBefore, loop.first);
    const Target outerBreak = std::exchange(break_, loop.target);
    const Target outerContinue = std::exchange(continue_, loop.latch);
    add(parts.body, loop.first);
    break_ = outerBreak;
    continue_ = outerContinue;
    add(parts.step, loop.second);
    if (runsOnce) {
      loop.kind = Kind::Block;
    } else {
      addTest(parts.testAfter, loop.second);
    }
    flows.push_back(std::move(loop));
  }

  // A long long that 64 bits cannot hold gets a value that no case is likely to have.
  ir::Value* selectorOf(const clang::Expr& expr) {
    const ir::Values halves = f_.value(expr);
    if (halves.size() == 1) return halves[0];
    Emitter& b = f_.b_;
    const Number wide = f_.types_.numberOf(expr.getType());
    ir::Value* fits = computeWide(b, ir::Op::Eq, halves, convertWide(b, {halves[0]}, wide.element(), wide))[0];
    return b.select(fits, halves[0], b.integer(ir::Scalar::I64, INT64_MIN + 1));
  }

  ir::Unrolling unrollingOf(const clang::AttributedStmt& statement) const {
    for (const clang::Attr* attribute : statement.getAttrs()) {
      if (const auto* hint = dyn_cast<clang::OpenCLUnrollHintAttr>(attribute)) {
        return hint->getUnrollHint() == 1 ? ir::Unrolling::Never : ir::Unrolling::Wanted;
      }
      const auto* hint = dyn_cast<clang::LoopHintAttr>(attribute);
      if (hint == nullptr) continue;
      if (hint->getOption() == clang::LoopHintAttr::Unroll) {
        return hint->getState() == clang::LoopHintAttr::Disable ? ir::Unrolling::Never : ir::Unrolling::Wanted;
      }
      if (hint->getOption() == clang::LoopHintAttr::UnrollCount) {
        return hint->getValue()->EvaluateKnownConstInt(f_.program_.context) == 1 ? ir::Unrolling::Never
                                                                                 : ir::Unrolling::Wanted;
      }
    }
    return ir::Unrolling::IfItPays;
  }

  void addSwitch(const clang::SwitchStmt& statement, Flows& flows) {
    Switch choice{.location = locate(statement),
                  .selector = [this, &statement] { return selectorOf(*statement.getCond()); }};
    choice.end = nextTarget_++;
    choice.spare = nextTarget_++;
    const unsigned labelsBefore = labelCount_;
    const Target outerBreak = std::exchange(break_, choice.end);
    auto* outerCases = std::exchange(cases_, &choice.cases);
    add(statement.getBody(), choice.body);
    break_ = outerBreak;
    cases_ = outerCases;

    const auto directLabels = static_cast<size_t>(std::ranges::count(choice.body, Kind::Label, &Flow::kind));
    if (labelCount_ - labelsBefore == choice.cases.size() && directLabels == choice.cases.size()) {
      labelCount_ = labelsBefore;
      flows.push_back(switchAsTests(f_.b_, std::move(choice)));
    } else {
      flows.push_back(switchAsJump(f_.b_, std::move(choice)));
    }
  }

  FunctionLowering& f_;
  Place result_;
  clang::QualType resultType_;
  llvm::DenseMap<const clang::LabelDecl*, Label> labels_;
  std::vector<SwitchCase>* cases_ = nullptr;
  Target nextTarget_ = kRoot + 1;
  Target return_ = kNone;
  Target break_ = kNone;
  Target continue_ = kNone;
  unsigned labelCount_ = 0;
  unsigned depth_ = 0;
};

void FunctionLowering::lower(const clang::FunctionDecl& function) {
  ir::Block& body = b_.block();
  b_.location = b_.function().location;
  const clang::QualType resultType = function.getReturnType();
  const bool returnsValues = !resultType->isVoidType() && !Types::isAggregate(resultType);
  Place result;
  if (Types::isAggregate(resultType)) result.base = body.addParam(ir::Scalar::PrivatePointer);

  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const Number type = locatingErrors(parameter->getLocation(), [&] { return types_.numberOf(parameter->getType()); });
    ir::Values values;
    for (unsigned i = 0; i < type.count; ++i) {
      values.push_back(body.addParam(type.scalar));
      values.back()->name = parameter->getName();
    }
    if (Types::isAggregate(parameter->getType())) {
      variables_[parameter] = {values[0]};
    } else {
      declare(*parameter);
      b_.write(variables_[parameter], values);
    }
  }
  if (returnsValues) result = allocate(resultType, "result");
  StatementLowering(*this, result, resultType).lowerFunctionBody(*function.getBody());

  b_.location = program_.locate(function.getEndLoc());
  const ir::Values results = returnsValues ? b_.read(result, types_.numberOf(resultType)) : ir::Values{};
  for (const ir::Value* value : results) b_.function().resultTypes.push_back(value->type);
  b_.yield(results);
}

void FunctionLowering::lowerStatementExpression(const clang::StmtExpr& expr, const Place& result) {
  const clang::CompoundStmt& body = *expr.getSubStmt();
  if (!expr.getType()->isVoidType() && !llvm::isa<clang::Expr>(body.body_back())) {
    throw Unsupported{"the result of a statement expression cannot have a label", expr.getBeginLoc()};
  }
  StatementLowering(*this, result, expr.getType()).lowerExpressionBody(body);
}

}  // namespace cl2cm::frontend
