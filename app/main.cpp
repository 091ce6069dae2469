#include "app/app.hpp"
#include "workloads/builtin.hpp"

int main(int argc, char** argv) {
  return scalelab::run_app(scalelab::builtin_workloads(), {argv, argv + argc});
}
