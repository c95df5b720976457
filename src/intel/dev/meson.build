libintel_dev = static_library('caprock_intel_dev', files('device_info.cpp'),
  dependencies: util_dep)
intel_dev_dep = declare_dependency(link_with: libintel_dev, dependencies: util_dep)
