scalelab_layer(analysis
  SOURCES activity.cpp analysis.cpp axis.cpp blocks.cpp budget.cpp ceilings.cpp charges.cpp comparison.cpp curves.cpp point.cpp
          printed_claims.cpp quoted.cpp scaling.cpp spread.cpp systems.cpp units.cpp
  USES core model)
add_subdirectory(models)
