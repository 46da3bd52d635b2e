"""A small posterior's log density and gradient as one machine-code function, made in a tenth of a second.

With few games, NumPy spends its time on calls, not arithmetic. Here the games and priors become constants
in straight-line code. Whatever can't be written so, or doesn't then match NumPy, keeps the NumPy route.
"""

import ctypes
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from halfpoint.inference.backends.native.unroll import FUNCTIONS, Declined, Instructions, on_symbols, text
from halfpoint.inference.density import Density

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_uint64, *[ctypes.c_void_p] * 4)

# out = start + x @ columns, sixteen numbers at a time. It is the same for every model, and so is worth optimising.
_AFFINE = """
define void @affine(ptr %out, ptr %start, ptr %columns, ptr %x, i64 %size, i64 %panels) {
entry:
  br label %panel
panel:
  %p = phi i64 [0, %entry], [%q, %exit]
  %from = getelementptr <16 x double>, ptr %start, i64 %p
  %first = load <16 x double>, ptr %from, align 8
  br label %next
next:
  %j = phi i64 [0, %panel], [%k, %next]
  %cell = phi i64 [%p, %panel], [%below, %next]
  %sum = phi <16 x double> [%first, %panel], [%more, %next]
  %at = getelementptr <16 x double>, ptr %columns, i64 %cell
  %column = load <16 x double>, ptr %at, align 8
  %xj.at = getelementptr double, ptr %x, i64 %j
  %xj = load double, ptr %xj.at
  %one = insertelement <16 x double> poison, double %xj, i64 0
  %all = shufflevector <16 x double> %one, <16 x double> poison, <16 x i32> zeroinitializer
  %term = fmul <16 x double> %column, %all
  %more = fadd <16 x double> %sum, %term
  %below = add i64 %cell, %panels
  %k = add i64 %j, 1
  %done = icmp eq i64 %k, %size
  br i1 %done, label %exit, label %next
exit:
  %to = getelementptr <16 x double>, ptr %out, i64 %p
  store <16 x double> %more, ptr %to, align 8
  %q = add i64 %p, 1
  %all.done = icmp eq i64 %q, %panels
  br i1 %all.done, label %end, label %panel
end:
  ret void
}
"""

# `logp` and `copy` have the signatures that nutpie calls. `data` holds the centre, the matrix, and its transpose.
_MODULE = """
{declarations}
declare double @pow(double, double)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal double @density(ptr %point, ptr %slopes) noinline optnone {{
{body}
}}

define i64 @logp(i64 %size, ptr %x, ptr %gradient, ptr %value, ptr %data) {{
  %point = alloca [{padded} x double]
  %slopes = alloca [{padded} x double]
  %zeros = getelementptr [{padded} x double], ptr %data, i64 1
  %stretch = getelementptr [{padded} x double], ptr %data, i64 2
  %pull = getelementptr [{padded} x double], ptr %stretch, i64 {size}
  %affine = inttoptr i64 {affine} to ptr
  {stretch}
  %logp = call double @density(ptr %point, ptr %slopes)
  {pull}
  call void @llvm.memcpy.p0.p0.i64(ptr %gradient, ptr %point, i64 {bytes}, i1 false)
  store double %logp, ptr %value
  %slope = load double, ptr %point
  %both = fadd double %logp, %slope
  %nothing = fsub double %both, %both
  %finite = fcmp oeq double %nothing, 0.0
  %code = select i1 %finite, i64 0, i64 4
  ret i64 %code
}}

define i64 @copy(i64 %size, i64 %same, ptr %x, ptr %out, ptr %data) {{
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %x, i64 {bytes}, i1 false)
  ret i64 0
}}
"""


@dataclass(frozen=True)
class MachineCode:
    """The density at `centre + root @ x`, and its gradient in x."""

    engine: Any
    data: np.ndarray

    def address(self, function: str) -> int:
        return self.engine.get_function_address(function)

    def __call__(self, x: np.ndarray) -> tuple[float, np.ndarray]:
        x, gradient, value = np.ascontiguousarray(x, float), np.empty(len(x)), np.empty(1)
        _SIGNATURE(self.address("logp"))(len(x), *(array.ctypes.data for array in (x, gradient, value, self.data)))
        return value[0], gradient


def machine_code(density: Density, centre: np.ndarray, root: np.ndarray) -> MachineCode:
    """A vector as `root` stands for a diagonal matrix. It raises `Declined` if there can be none."""
    padded = -(-density.size // 16) * 16
    data = np.pad(np.vstack([centre, 0 * centre, root.T, root]), ((0, 0), (0, padded - density.size)))
    try:
        engine = _compiled(_source(density, padded, None if root.ndim == 2 else (centre, root)))
    except (ArithmeticError, AttributeError, RuntimeError, TypeError, ValueError) as error:
        raise Declined("one of its functions has no machine code") from error
    return MachineCode(engine, np.ascontiguousarray(data))


def _source(density: Density, padded: int, diagonal: tuple[np.ndarray, np.ndarray] | None) -> str:
    instructions, point = Instructions(), np.empty((density.size, 1), object)
    for at in range(density.size):
        point[at] = instructions.write(
            f"load double, ptr {instructions.write(f'getelementptr double, ptr %point, i64 {at}').name}"
        )
    centre, scale = diagonal or (np.zeros(density.size), np.ones(density.size))
    with np.errstate(all="ignore"):
        logp, *slopes = on_symbols(density.bound_gradient[0])(*density.split(point * scale[:, None] + centre[:, None]))
    stores = [
        f"%g{at} = getelementptr double, ptr %slopes, i64 {at}\nstore double {text(slope)}, ptr %g{at}"
        for at, slope in enumerate(np.concatenate(slopes, axis=None) * scale)
    ]
    copy = f"call void @llvm.memcpy.p0.p0.i64(ptr %point, ptr {{2}}, i64 {8 * density.size}, i1 false)"
    turn = f"call void %affine(ptr %point, ptr {{0}}, ptr {{1}}, ptr {{2}}, i64 {density.size}, i64 {padded // 16})"
    return _MODULE.format(
        stretch=(copy if diagonal else turn).format("%data", "%stretch", "%x"),
        pull=(copy if diagonal else turn).format("%zeros", "%pull", "%slopes"),
        declarations="\n".join(f"declare double @{name}(double)" for name in sorted(set(FUNCTIONS.values()))),
        body="\n".join([str(instructions), *stores, f"ret double {text(logp.item())}"]),
        size=density.size,
        bytes=8 * density.size,
        padded=padded,
        affine=_affine().get_function_address("affine"),
    )


@cache
def _affine() -> Any:
    return _compiled(_AFFINE, effort=2)


def _compiled(source: str, effort: int = 0) -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    module = llvm.parse_assembly(source)
    module.verify()
    target = llvm.Target.from_default_triple()
    machine = target.create_target_machine(
        llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=effort, jit=True
    )
    engine = llvm.create_mcjit_compiler(module, machine)
    if not all(map(llvm.address_of_symbol, ("memcpy", "pow", *FUNCTIONS.values()))):  # LLVM would abort the process
        raise Declined("the C library's functions are not visible to LLVM")
    engine.finalize_object()
    return engine
