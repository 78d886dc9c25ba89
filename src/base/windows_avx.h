/* GCC for Windows aligns the stack to 16 bytes, yet spills wider vectors with moves that fault
 * unless they are aligned (GCC bug 54412). These macros make the assembler emit the unaligned
 * moves, as -Wa,-muse-unaligned-vector-move would if R's build allowed flags. */
#ifndef NF_BASE_WINDOWS_AVX_H
#define NF_BASE_WINDOWS_AVX_H

#if defined(_WIN64) && defined(__x86_64__) && !defined(__clang__)
#define NF_ASSEMBLE_AS(aligned, unaligned)                                                         \
    __asm__(".macro " #aligned " operands:vararg\n" #unaligned " \\operands\n.endm")
NF_ASSEMBLE_AS(vmovapd, vmovupd);
NF_ASSEMBLE_AS(vmovaps, vmovups);
NF_ASSEMBLE_AS(vmovdqa, vmovdqu);
NF_ASSEMBLE_AS(vmovdqa32, vmovdqu32);
NF_ASSEMBLE_AS(vmovdqa64, vmovdqu64);
#endif

#endif
