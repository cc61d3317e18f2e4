# Samples leave their results unused, so warnings are off.
compile_samples = find_program('compile_samples.py')
as_plain_cpp = meson.get_compiler('cpp').cmd_array() + ['-w', '-fsyntax-only', '-xc++', '-DPITCHMAT_HOST_BACKEND']
test(
  'the samples in the manual compile',
  compile_samples,
  args: ['native', on_cuda ? meson.get_compiler('cuda').cmd_array() + ['-w', '--ptx', '--extended-lambda'] : as_plain_cpp],
  suite: 'docs',
  timeout: 300,
)
