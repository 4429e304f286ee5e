# What objects that were made for Microsoft's linker expect of its runtime.
	.globl __chkstk, _fltused
__chkstk:
	jmp ___chkstk_ms
	.data
_fltused:
	.long 0
