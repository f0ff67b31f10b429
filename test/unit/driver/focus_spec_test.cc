#include "rt/abi/focus_spec.h"

#include <gtest/gtest.h>

namespace sensorium::abi {
namespace {

struct Row {
  const char* spec;
  const char* qualname;
  bool focus;
  bool window;
};

TEST(FocusSpecTest, SelectsWholeComponents) {
  for (const auto& [spec, qualname, focus, window] :
       std::initializer_list<Row>{{"add", "shop::Cart::add", true, true},
                                  {"Cart::add", "shop::Cart::add", true, true},
                                  {"Cart", "shop::Cart::add", true, false},
                                  {"shop", "shop::Cart::add", true, false},
                                  {"shop::add", "shop::Cart::add", false, false},
                                  {"art", "shop::Cart::add", false, false},
                                  {"add", "shop::add_all", false, false},
                                  {"Cart", "shop::Cart::~Cart", true, false},
                                  {"::add", "add", true, true},
                                  {"::add", "shop::add", false, false},
                                  {"*", "shop::add", true, true},
                                  {"", "add", false, false},
                                  {"add", "add::<lambda#1>", true, false},
                                  {"add::<lambda#1>", "add::<lambda#1><int>", true, true},
                                  {"add::<lambda#1>", "add::<lambda#2>", false, false},
                                  {"Box::get", "Box<std::pair<int, char>>::get<2>", true, true},
                                  {"f<int>", "f<int>", true, true},
                                  {"f<int>", "f<long>", false, false},
                                  {"f<int,char>", "f<int, char>", true, true},
                                  {"f<shop::Cart>", "f<shop::Cart>", true, true},
                                  {"Cart", "f<shop::Cart>", false, false},
                                  {"get", "Box<Fn<a::b>>::get", true, true},
                                  {"operator<", "Key::operator<", true, true},
                                  {"operator<", "Key::operator<<", false, false},
                                  {"operator<", "Key::operator<=>", false, false},
                                  {"operator<<", "operator<<<int>", true, true},
                                  {"operator()", "Less::operator()", true, true},
                                  {"cart.cpp:add", "shop::add", true, true},
                                  {"src/cart.cpp:shop::add", "shop::add", true, true},
                                  {"./src/cart.cpp:add", "shop::add", true, true},
                                  {"/home/shop/src/cart.cpp:add", "shop::add", true, true},
                                  {"cart.cpp:", "shop::add", true, true},
                                  {"art.cpp:add", "shop::add", false, false},
                                  {"cart.cpp:sub", "shop::add", false, false}}) {
    EXPECT_EQ(FocusSelects(spec, "/home/shop/src/cart.cpp", qualname), focus)
        << spec << " " << qualname;
    EXPECT_EQ(WindowSelects(spec, "/home/shop/src/cart.cpp", qualname), window)
        << spec << " " << qualname;
  }
}

}  // namespace
}  // namespace sensorium::abi
