project('client', 'cpp', default_options: ['cpp_std=c++20'])

# Found through pkg-config, or else built from subprojects/caprock.wrap.
executable('client', 'client.cpp', dependencies: dependency('caprock'))
