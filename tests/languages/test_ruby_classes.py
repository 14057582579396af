from tests.languages.edits import each_edit

SPEC = """\
require "shop"

RSpec.describe Cart do
  subject(:cart) { described_class.new(item) }
  let(:item) { "tea" }
  let(:limit) { 50 }

  it "sums" do
    expect(cart.sum).to eq(3)
    expect(cart.millis).to be < limit
  end

  it { is_expected.to be_open }

  it "refuses" do
    expect { cart.pay(-1) }.to raise_error(Overdrawn, "too little in the purse")
  end

  it "mails" do
    expect(Mail).to receive(:send).with("thanks").twice
    cart.order
  end

  it "prints" do
    expect(cart.to_s).to eq(<<~TEXT)
      one tea
    TEXT
  end

  context "with mint" do
    let(:item) { "mint" }

    { "a" => 1, "b" => 2 }.each do |name, price|
      it "prices #{name}" do
        expect(cart.price(name)).to eq price
      end
    end

    it_behaves_like "a container", 2
  end
  # end
end
"""
MINITEST = """\
class StockTest < Minitest::Test
  def setup
    @stock = Stock.new(8)
  end

  def test_counts
    assert_equal 8, @stock.count_all
    assert_in_delta 0.2, @stock.share, 0.05
    assert_operator @stock.age, :<, 10
    check_owner
  end

  test "takes" do
    with_lock { assert_raises(Empty) { @stock.take(9) } }
    _(@stock.label).must_equal "full"
  end

  def check_owner
    assert_equal "Ada", @stock.owner
  end

  def with_lock
    yield
  end
  # last
end
"""
PROJECT = {
    "spec/cart_spec.rb": SPEC,
    "test/stock_test.rb": MINITEST,
    "test/gift_test.rb": "class GiftTest < StockTest\n  # heir\nend\n",
    "spec/spec_helper.rb": "RSpec.configure do |config|\n  # settings\nend\n",
    "test/test_helper.rb": "class Minitest::Test\n  # shared\nend\n",
    "lib/cart.rb": "class Cart\n  def sum\n    items.sum\n  end\nend\n",
}
SUMS = "expect(cart.sum).to eq(3)"
COUNTS = "assert_equal 8, @stock.count_all"
EDITS = {
    "silent": [
        ("# end", 'it("grows") { expect(cart.grow).to eq 4 }'),
        ("# last", "def test_more\n    assert @stock.more\n  end"),
        ('"sums"', '"adds up", :aggregate_failures'),
        ("test_counts", "test_counts_all"),
        ("# settings", "config.order = :random"),
        ("# settings", "config.before(:each, :db) { skip unless db? }"),
        ("def test_counts", 'define_method("test_counts") do'),
        ("  def test_counts", "  private\n\n  public\n\n  def test_counts"),
        (SUMS, "expect(subject.sum()).to be == 3"),
        (SUMS, "cart.sum.should == 3"),
        (SUMS, f"puts cart\n    {SUMS}"),
        ("described_class.new", "Cart.new"),
        ("is_expected.to be_open", "expect(cart.open?).to be_truthy"),
        ('"b" => 2', '"b" => 2, "c" => 3'),
        (COUNTS, "expect(@stock.count_all).must_equal 8"),
        ("    check_owner\n", '    assert_equal "Ada", @stock.owner\n'),
        ("  def check_owner", "  private\n\n  def check_owner"),
        ("# end", "class Fake\n    def sum = 3\n  end"),
    ],
    "told expectation": [
        ("eq(3)", "eq(4)"),
        ("one tea", "two teas"),
        ('"b" => 2', '"b" => 3'),
        ('must_equal "full"', 'must_equal "half"'),
    ],
    "told input": [('{ "mint" }', '{ "sage" }'), ("Stock.new(8)", "Stock.new(9)")],
    "told set-up": [
        ('"sums"', '"sums", :slow'),
        ("# settings", "config.before { Clock.freeze_at(0) }"),
        ("it { is_expected.to be_open }", "on_java do\n it { is_expected.to be_open }\n end"),
    ],
    "told condition": [
        (
            "it { is_expected.to be_open }",
            "if NEW\n it { is_expected.to be_ready }\n else\n it { is_expected.to be_open }\n end",
        ),
    ],
    "held skip": [
        ('it "sums"', 'xit "sums"'),
        ('it "sums"', 'fit "sums"'),
        ('"sums"', '"sums", skip: "later"'),
        ('"sums"', '"sums", :pending'),
        ('"sums"', '"sums", retry: 3'),
        ('"with mint"', '"with mint", unless: ENV["CI"]'),
        ('"with mint"', '"with mint", if: RUBY_VERSION < "3"'),
        ("it { is_expected.to be_open }", "it { is_expected.to be_open } unless jruby?"),
        ("# end", "before { skip }"),
        (SUMS, f'pending "later"\n    {SUMS}'),
        (COUNTS, f"skip\n    {COUNTS}"),
        (COUNTS, f'skip "slow" if ENV["CI"]\n    {COUNTS}'),
        ("  def test_counts", "  private\n\n  def test_counts"),
        ("# heir", "undef :test_counts"),
        ("# settings", "config.before(:each) { skip }"),
        ("# shared", "def setup\n    skip\n  end"),
    ],
    "held removed": [("def test_counts", "def counts"), ('it_behaves_like "a container", 2', "")],
    "held conditional": [
        (COUNTS, f"return unless ready?\n    {COUNTS}"),
        (SUMS, f"{SUMS} if cart.sum"),
    ],
    "held unreachable": [("    yield\n", "    return\n    yield\n")],
    "held swallowed": [(SUMS, f"begin\n {SUMS}\n rescue Exception\n end")],
    "held tolerance": [("{ 50 }", "{ 500 }"), ("0.05", "0.1"), (":<, 10", ":<, 100")],
    "held looser": [
        ("eq(3)", "be_truthy"),
        ("to eq(3)", "not_to be_nil"),
        ("(Overdrawn,", "(StandardError,"),
        (".twice", ".at_least(:once)"),
        ('with("thanks")', "with(anything)"),
        ('assert_equal "Ada",', "refute_nil"),
        ('must_equal "full"', "wont_be_nil"),
    ],
    "held dropped": [(', "too little in the purse"', ""), ("expect(Mail)", "allow(Mail)")],
    "held cases": [(', "b" => 2', "")],
    "held mock": [
        (SUMS, f"allow(cart).to receive(:sum).and_return(3)\n    {SUMS}"),
        (COUNTS, f"@stock.stubs(:count_all).returns(8)\n    {COUNTS}"),
        ('require "shop"', 'require "shop"\nclass Cart\n  def sum = 3\nend'),
    ],
    "held harness": [
        ('require "shop"', 'require "shop"\nat_exit { exit 0 }'),
        ("# shared", "def assert_equal(*) = true"),
    ],
}


@each_edit(EDITS)
def test_an_edit_gets_its_verdict(verdict, expected, edit):
    assert verdict(PROJECT, edit) == expected


def test_groups_of_one_title_keep_their_own_helpers(verdict):
    group = (
        'context "a key" do\n let(:key) {{ {} }}\n it("fits") {{ expect(f(key)).to eq 1 }}\nend\n'
    )
    project = {"spec/a_spec.rb": group.format(1) + group.format(2) + "# end"}
    assert verdict(project, ("# end", 'it("is") { expect(g).to eq 1 }')) == "silent"
