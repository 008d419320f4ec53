// Submits behind work that cannot end until main lets it, so that a wait would hang; then fails.
#include <xpurt/logged/dnnl.h>

#include <future>
#include <iostream>

int main() {
  namespace logged = xpurt::logged;
  sycl::queue queue(sycl::property::queue::in_order{});
  std::promise<void> release;
  const std::future<void> released = release.get_future();
  logged::submit(queue, "held",
                 [&](sycl::handler& handler) { handler.host_task([&] { released.wait(); }); });
  const int source = 1;
  int target = 0;
  logged::call(queue, "copy", [&] { return queue.memcpy(&target, &source, sizeof source); },
               {logcore::field("bytes", sizeof source)});
  try {
    logged::submit(queue, "throws", [](sycl::handler&) { throw std::logic_error("mine"); });
  } catch (const std::logic_error& error) {
    std::cout << error.what() << '\n';
  }

  const auto engine = dnnl::sycl_interop::make_engine(queue.get_device(), queue.get_context());
  const auto stream = dnnl::sycl_interop::make_stream(engine, queue);
  const dnnl::memory::desc four({4}, dnnl::memory::data_type::f32, dnnl::memory::format_tag::a);
  const dnnl::eltwise_forward relu({engine, dnnl::prop_kind::forward_inference,
                                    dnnl::algorithm::eltwise_relu, four, four, 0.0F});
  try {
    logged::execute(relu, stream, {});
  } catch (const dnnl::error&) {
    std::cout << "onednn\n";
  }
  release.set_value();
  logged::wait(stream);
  return target == source ? 0 : 1;
}
